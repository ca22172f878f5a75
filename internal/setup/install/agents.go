package install

import "slices"

// AgentFolders lists the config folders in which this installation has set an agent up. A
// variable may have named them that is no longer set.
func (in Installation) AgentFolders(agent string) []string { return in.receipt().Agents[agent] }

// NoteAgent adds to AgentFolders.
func (in Installation) NoteAgent(agent, folder string) error {
	r := in.receipt()
	if slices.Contains(r.Agents[agent], folder) {
		return nil
	}
	if r.Agents == nil {
		r.Agents = map[string][]string{}
	}
	r.Agents[agent] = append(r.Agents[agent], folder)
	return in.save(r)
}
