package hookup

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/fail"
	"timemachine/internal/base/shell"
	"timemachine/internal/setup/configfile"
)

// At is the agent's place for this user and the programs in bin.
func (a *Agent) At(home, bin string) (Place, error) {
	folder := a.Folder(home)
	if rest, ok := strings.CutPrefix(folder, "~/"); ok {
		folder = filepath.Join(home, rest)
	}
	if home == "" && !filepath.IsAbs(folder) {
		return Place{}, fail.New("cannot tell where %s keeps its config", a.Title).Hint("set HOME")
	}
	folder, err := filepath.Abs(folder)
	return Place{Agent: a, Folder: folder, Bin: bin}, err
}

// Found reports whether the user seems to have the agent.
func (p Place) Found() bool {
	return disk.IsFolder(p.Folder) || slices.ContainsFunc(p.Agent.Commands, func(command string) bool {
		_, err := exec.LookPath(command)
		return err == nil
	})
}

// Outcome is what Connect or Disconnect did.
type Outcome struct {
	Changed []string // files written or deleted
	Notices []Notice
}

// Connect sets the agent up, or brings its set-up up to date.
func (p Place) Connect() (Outcome, error) {
	c, err := p.prepare(p.Agent.Plan(p))
	if err != nil {
		return Outcome{}, err
	}
	// Everything is listed before it is written, so that an install that is cut off can be repeated or removed.
	for _, f := range append(c.write, &configfile.File{Path: p.Path(ledgerName)}) {
		if err := p.makeFolders(&c.next, filepath.Dir(f.Path)); err != nil {
			p.pruneFolders(c.next)
			return Outcome{}, err
		}
	}
	if err := p.save(c.meanwhile(p.ledger())); err != nil {
		return Outcome{}, err
	}
	if err := c.carryOut(); err != nil {
		return Outcome{}, err
	}
	return Outcome{c.files(), append(c.notices, p.notices()...)}, p.save(c.next)
}

// Disconnect takes out what Connect put in, and keeps what the user has added since.
func (p Place) Disconnect() (Outcome, error) {
	c, err := p.prepare(Plan{})
	if err == nil && p.ConnectedTo() == "" && p.Connected() {
		err = fail.New("%s is damaged, so what install added is unknown", p.Path(ledgerName)).Hint("to write it again, run: %s", p.installLine())
	}
	if err == nil {
		err = c.carryOut()
	}
	if err == nil {
		err = disk.Remove(p.Path(ledgerName))
	}
	if err != nil {
		return Outcome{}, err
	}
	p.pruneFolders(c.next)
	return Outcome{c.files(), c.notices}, nil
}

func (p Place) notices() []Notice {
	if p.Agent.Notices == nil {
		return nil
	}
	return p.Agent.Notices(p)
}

// namesPrograms tells a file that leads the agent to our programs, however it quotes their folder.
func (p Place) namesPrograms(text string) bool {
	return strings.Contains(text, p.Bin) || programIn(text) != ""
}

func (p Place) installLine() string {
	return shell.Join([]string{p.Program("tm"), "install", "--agent", p.Agent.Name})
}

// change is all that it takes to get from the ledger to a plan. Working it out
// writes nothing, so a config that cannot be edited stops the whole of it.
type change struct {
	write   []*configfile.File
	remove  []string
	notices []Notice
	next    ledger
}

func (p Place) prepare(plan Plan) (*change, error) {
	old := p.ledger()
	c := &change{next: ledger{Bin: p.Bin, Folders: old.Folders, Files: map[string]string{}, Configs: map[string]*config{}}}
	err := c.reviseFiles(p, old, plan.Files)
	if err == nil {
		err = c.reviseConfigs(p, old, plan.Entries)
	}
	for i := 0; err == nil && i < len(c.write); i++ {
		err = c.write[i].Writable()
	}
	if err != nil {
		return nil, fail.Refused("%w; %s's config was not changed", err, p.Agent.Title).Hint("put that right and run this again")
	}
	return c, nil
}

func (c *change) reviseFiles(p Place, old ledger, files []File) error {
	wanted := map[string]string{}
	for name := range old.Files {
		wanted[name] = ""
	}
	for _, file := range files {
		wanted[file.Name] = file.Content
	}
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		f, err := configfile.Open(p.Path(name))
		if err != nil {
			return err
		}
		f.Text = wanted[name]
		switch ours := f.Was == "" || !f.Changed() || sum(f.Was) == old.Files[name]; {
		case !ours && f.Text == "":
			c.notices = append(c.notices, Notice{Code: "file_kept", Message: f.Path + " has been edited, so it stays", Hint: "delete it if you no longer need it"})
		case !ours:
			c.notices = append(c.notices, Notice{
				Code: "file_taken", Message: f.Path + " is not as tm install writes it, and is left as it is",
				Hint: "move it out of the way, then run: " + p.installLine(), Stops: p.namesPrograms(f.Text) && !p.namesPrograms(f.Was),
			})
			if was, listed := old.Files[name]; listed {
				c.next.Files[name] = was
			}
		case f.Text != "":
			c.next.Files[name], c.write = sum(f.Text), append(c.write, f)
		case f.Existed:
			c.remove = append(c.remove, f.Path)
		}
	}
	return nil
}

func (c *change) reviseConfigs(p Place, old ledger, entries []Entry) error {
	wanted := map[string][]Entry{}
	for name := range old.Configs {
		wanted[name] = nil
	}
	for _, e := range entries {
		wanted[e.File] = append(wanted[e.File], e)
	}
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		f, err := configfile.Open(p.Path(name))
		if err != nil {
			return err
		}
		done := old.Configs[name]
		if done == nil || !f.Existed {
			done = &config{Created: !f.Existed, Sum: sum(f.Was)}
		}
		taken, err := done.revise(f, wanted[name])
		if err != nil {
			return err
		}
		for _, e := range taken {
			c.notices = append(c.notices, Notice{
				Code: "key_taken", Message: strings.Join(e.Keys, ".") + " in " + f.Path + " is your own, and is left as it is",
				Hint: "to have Time Machine's, rename or remove yours, then run: " + p.installLine(),
			})
		}
		if len(wanted[name]) > 0 {
			c.next.Configs[name] = done
		} else if info, err := os.Lstat(f.Path); done.unseed(f) && err == nil && info.Mode().IsRegular() {
			c.remove = append(c.remove, f.Path)
			continue
		}
		c.write = append(c.write, f)
	}
	return nil
}

// meanwhile is the ledger that holds while the change is made: what is there, and what will be.
func (c *change) meanwhile(old ledger) ledger {
	both := ledger{Bin: c.next.Bin, Folders: c.next.Folders, Files: maps.Clone(c.next.Files), Configs: maps.Clone(c.next.Configs)}
	maps.Copy(both.Files, old.Files)
	for name, was := range old.Configs {
		if next := both.Configs[name]; next != nil && was != nil {
			merged := *next
			merged.Entries = slices.Concat(slices.DeleteFunc(was.Entries, func(e Entry) bool { return slices.ContainsFunc(next.Entries, e.equal) }), next.Entries)
			both.Configs[name] = &merged
		} else if next == nil {
			both.Configs[name] = was
		}
	}
	return both
}

func (c *change) carryOut() error {
	for _, f := range c.write {
		if err := f.Save(); err != nil {
			return err
		}
	}
	for _, path := range c.remove {
		if err := disk.Remove(path); err != nil {
			return err
		}
	}
	return nil
}

// files lists those that the change touches.
func (c *change) files() []string {
	paths := append([]string{}, c.remove...)
	for _, f := range c.write {
		if f.Changed() {
			paths = append(paths, f.Path)
		}
	}
	return paths
}
