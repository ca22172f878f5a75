package commits

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"timemachine/internal/base/fail"
	"timemachine/internal/session/history"
	"timemachine/internal/session/timeline"
)

// group is the steps of one commit, oldest first.
type group struct {
	name  string
	steps []*timeline.Step
}

var member = regexp.MustCompile(`^(?i)t?\d+(\.\.t?\d+)?$`)

// unit names the turn of a step, or the step where the agent tells of no turns.
func unit(step *timeline.Step) string {
	if step.Turn > 0 {
		return fmt.Sprint("t", step.Turn)
	}
	return fmt.Sprint(step.N)
}

func (m *maker) groups() (groups []group, err error) {
	if len(m.Groups) == 0 {
		return m.everyTurn(), nil
	}
	owner := map[int]int{}
	for i, name := range m.Groups {
		g := group{name: name}
		for part := range strings.SplitSeq(name, ",") {
			steps, err := m.stepsOf(strings.TrimSpace(part), name)
			if err != nil {
				return nil, err
			}
			for _, step := range steps {
				if j, taken := owner[step.N]; !taken {
					owner[step.N], g.steps = i, append(g.steps, step)
				} else if j != i {
					return nil, fail.Usage("the groups %s and %s both hold step %d", m.Groups[j], name, step.N).Hint("name each turn once")
				}
			}
		}
		slices.SortFunc(g.steps, func(a, b *timeline.Step) int { return a.N - b.N })
		groups = append(groups, g)
	}
	return groups, nil
}

func (m *maker) stepsOf(part, name string) ([]*timeline.Step, error) {
	if !member.MatchString(part) {
		return nil, fail.Usage("%q is not a group", name).Hint("name turns of this session, as in t1 or t1,t3 or t1..t3; a file to write goes after -o")
	}
	if !history.IsRange(part) {
		part += ".." + part
	}
	span, err := m.History.FindRange(part)
	if err != nil {
		return nil, err
	}
	return span.Steps(m.steps), nil
}

func (m *maker) everyTurn() (groups []group) {
	index := map[string]int{}
	for i := range m.steps {
		step := &m.steps[i]
		if !step.ByAgent() {
			continue
		}
		name := unit(step)
		if _, ok := index[name]; !ok {
			index[name], groups = len(groups), append(groups, group{name: name})
		}
		groups[index[name]].steps = append(groups[index[name]].steps, step)
	}
	return groups
}
