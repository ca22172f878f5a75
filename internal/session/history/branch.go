package history

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"timemachine/internal/base/fail"
	"timemachine/internal/session/timeline"
)

const maxNameLen = 100

// Branch is one path of a session.
type Branch struct {
	Name    string `json:"branch"`
	Current bool   `json:"current"`
	// Fork is the step that it began from; the first branch has none.
	Fork *int `json:"fork,omitempty"`
	// Tip is its last step, made at Time.
	Tip   int       `json:"tip"`
	Time  time.Time `json:"time"`
	Steps int       `json:"steps"`
}

// Branches returns the branches of a session's steps, oldest first.
func Branches(steps []timeline.Step) []Branch {
	list, index, at := []Branch{{Name: timeline.MainBranch}}, map[string]int{timeline.MainBranch: 0}, 0
	for _, step := range steps {
		name := cmp.Or(step.Branch, timeline.MainBranch)
		if _, ok := index[name]; !ok {
			index[name] = len(list)
			list = append(list, Branch{Name: name, Fork: step.Parent})
		}
		at = index[name]
		if list[at].Tip, list[at].Time = step.N, step.Time; step.Kind != timeline.Baseline {
			list[at].Steps++
		}
	}
	list[at].Current = true
	return list
}

// CurrentBranch returns the branch that new steps go on.
func CurrentBranch(list []Branch) Branch {
	return list[slices.IndexFunc(list, func(b Branch) bool { return b.Current })]
}

// FindBranch looks a name up in any letter case.
func FindBranch(list []Branch, name string) (Branch, bool) {
	i := slices.IndexFunc(list, func(b Branch) bool { return strings.EqualFold(b.Name, name) })
	if i < 0 {
		return Branch{}, false
	}
	return list[i], true
}

// NewBranchName returns an unused name for a branch that begins from a step.
func NewBranchName(list []Branch, fork int) string {
	stem := "from-" + strconv.Itoa(fork)
	name := stem
	for i := 2; ; i++ {
		if _, taken := FindBranch(list, name); !taken {
			return name
		}
		name = stem + "-" + strconv.Itoa(i)
	}
}

// CheckBranchName refuses a name that git would not give a branch, or that could be read as a step.
func CheckBranchName(name string) error {
	if why := flaw(name); why != "" {
		return fail.Usage("%.120q cannot name a branch: it %s", name, why).Hint("use a word such as try-cache")
	}
	return nil
}

func flaw(name string) string {
	digits := strings.TrimPrefix(strings.ToLower(name), "t")
	switch {
	case name == "":
		return "is empty"
	case len(name) > maxNameLen:
		return "is longer than " + strconv.Itoa(maxNameLen) + " bytes"
	case !utf8.ValidString(name), strings.ContainsFunc(name, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }):
		return "holds a space or a character that cannot be shown"
	case strings.ContainsAny(name, `~^:?*[\`), strings.Contains(name, ".."), strings.Contains(name, "@{"):
		return `holds one of ~ ^ : ? * [ \ .. @{`
	case name[0] == '-', strings.HasSuffix(name, "."):
		return "begins with a dash or ends with a dot"
	case isTime(name):
		return "reads as a time"
	case name == "@", strings.EqualFold(name, "HEAD"):
		return "is reserved"
	case strings.EqualFold(name, "now"), digits != "" && strings.Trim(digits, "0123456789") == "":
		return "reads as a step"
	}
	for part := range strings.SplitSeq(name, "/") {
		if part == "" || part[0] == '.' || strings.HasSuffix(part, ".lock") {
			return "has a part that is empty, begins with a dot or ends in .lock"
		}
	}
	return ""
}
