// Package object reads and writes a git object database without running git.
//
// What it writes, stock git reads and `git fsck --strict` accepts; whatever
// `git gc` makes of that, it reads back. Files appear only by rename, so a kill
// leaves no partial one in place. Packs are synced before they appear. Loose
// objects and refs are synced only on request, so a loose file is never
// believed because of its name.
package object

import (
	"bytes"
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"strconv"
	"strings"
	"sync"
)

var (
	// ErrMissing means that the database holds no such object.
	ErrMissing = errors.New("missing from the store")
	// ErrCorrupt means that stored bytes are not what their id or format promises.
	ErrCorrupt = errors.New("damaged")
	// ErrSizeChanged means that a source ended before its announced size.
	ErrSizeChanged = errors.New("file shrank while it was read")
)

// IsLoss tells bytes that are wrong or gone from a file system that fails to give them.
func IsLoss(err error) bool {
	return errors.Is(err, ErrCorrupt) || errors.Is(err, ErrMissing) || errors.Is(err, fs.ErrNotExist)
}

const idSize = sha1.Size

// ID is the SHA-1 name of an object. The zero ID means "none".
type ID [idSize]byte

// ParseID reads 40 hexadecimal digits.
func ParseID(s string) (ID, error) {
	var id ID
	if len(s) == 2*idSize {
		if _, err := hex.Decode(id[:], []byte(s)); err == nil {
			return id, nil
		}
	}
	return ID{}, fmt.Errorf("%.64q is not an object id of 40 hex digits", s)
}

// String returns all 40 digits.
func (id ID) String() string { return hex.EncodeToString(id[:]) }

// Short returns the first 8 digits.
func (id ID) Short() string { return hex.EncodeToString(id[:4]) }

// IsZero reports whether id names nothing.
func (id ID) IsZero() bool { return id == ID{} }

// MarshalText writes the digits, or nothing for the zero ID.
func (id ID) MarshalText() ([]byte, error) {
	if id.IsZero() {
		return []byte{}, nil
	}
	return hex.AppendEncode(nil, id[:]), nil
}

// UnmarshalText is the inverse of MarshalText.
func (id *ID) UnmarshalText(text []byte) (err error) {
	*id = ID{}
	if len(text) > 0 {
		*id, err = ParseID(string(text))
	}
	return err
}

func compareIDs(a, b ID) int { return bytes.Compare(a[:], b[:]) }

// Kind is an object's type, numbered as in a pack.
type Kind uint8

// The kinds of object.
const (
	Commit Kind = iota + 1
	Tree
	Blob
	tag // never written here, but one made with git is not damage
)

// String returns git's word for the kind.
func (k Kind) String() string {
	if k < Commit || k > tag {
		return "kind " + strconv.Itoa(int(k))
	}
	return [...]string{Commit: "commit", Tree: "tree", Blob: "blob", tag: "tag"}[k]
}

// maxHeader is room for the longest "kind size\0".
const maxHeader = 32

func header(k Kind, size int64) []byte {
	b := append(make([]byte, 0, maxHeader), k.String()...)
	return append(strconv.AppendInt(append(b, ' '), size, 10), 0)
}

func newHash(k Kind, size int64) hash.Hash {
	h := sha1.New()
	h.Write(header(k, size))
	return h
}

func sum(h hash.Hash) ID { return ID(h.Sum(nil)) }

// Hash returns the id that data has as an object of kind k.
func Hash(k Kind, data []byte) ID {
	h := newHash(k, int64(len(data)))
	h.Write(data)
	return sum(h)
}

// HashStream returns the blob id of the next size bytes of r, or
// ErrSizeChanged if there are fewer.
func HashStream(r io.Reader, size int64) (ID, error) {
	h := newHash(Blob, size)
	if err := copyExactly(h, r, size); err != nil {
		return ID{}, err
	}
	return sum(h), nil
}

const chunkSize = 64 << 10

var chunks = sync.Pool{New: func() any { return new([chunkSize]byte) }}

func copyExactly(w io.Writer, r io.Reader, size int64) error {
	chunk := chunks.Get().(*[chunkSize]byte)
	defer chunks.Put(chunk)
	n, err := io.CopyBuffer(w, io.LimitReader(r, size), chunk[:])
	if err == nil && n != size {
		return ErrSizeChanged
	}
	return err
}

func corrupt(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrCorrupt, fmt.Sprintf(format, args...))
}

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
