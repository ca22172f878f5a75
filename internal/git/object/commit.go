package object

import "strings"

// CommitData is what distinguishes one snapshot's commit from another's.
type CommitData struct {
	Tree    ID
	Parent  ID // zero for none
	Message string
}

// The identity and date are fixed so that an id depends on content alone.
const signature = "Time Machine <tm@localhost> 946684800 +0000\n"

// EncodeCommit returns the commit object for c. The message is kept byte for
// byte, except that NUL, which git forbids, becomes U+FFFD.
func EncodeCommit(c CommitData) []byte {
	s := "tree " + c.Tree.String() + "\n"
	if !c.Parent.IsZero() {
		s += "parent " + c.Parent.String() + "\n"
	}
	message := strings.ReplaceAll(c.Message, "\x00", "\ufffd")
	return []byte(s + "author " + signature + "committer " + signature + "\n" + message)
}

// DecodeCommit reads a commit object. Of several parents it keeps the first.
func DecodeCommit(data []byte) (CommitData, error) {
	head, message, _ := strings.Cut(string(data), "\n\n")
	first, head, _ := strings.Cut(head, "\n")
	second, _, _ := strings.Cut(head, "\n")

	digits, ok := strings.CutPrefix(first, "tree ")
	tree, err := ParseID(digits)
	if !ok || err != nil {
		return CommitData{}, corrupt("commit names no tree")
	}
	c := CommitData{Tree: tree, Message: message}
	if digits, ok := strings.CutPrefix(second, "parent "); ok {
		if c.Parent, err = ParseID(digits); err != nil {
			return CommitData{}, corrupt("commit's parent: %v", err)
		}
	}
	return c, nil
}
