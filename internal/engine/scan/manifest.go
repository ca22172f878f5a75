package scan

import (
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/ignore"
	"timemachine/internal/git/object"
)

func manifestOf(top *folder, base ignore.Base) *snapshot.Manifest {
	m := &snapshot.Manifest{
		Folders: snapshot.ByName[snapshot.Folder]{}, Perms: snapshot.ByName[snapshot.Perm]{},
		Skipped: snapshot.ByName[string]{}, Sides: snapshot.ByName[string]{}, Base: base,
	}
	top.addTo(m, "", snapshot.RootModes)
	return m
}

func (f *folder) addTo(m *snapshot.Manifest, path string, inherited snapshot.Modes) {
	own := f.modes()
	if record := (snapshot.Folder{Modes: own.Without(inherited), Holds: f.holds()}); record != (snapshot.Folder{}) {
		m.Folders[snapshot.Name(path)] = record
	}
	if own.Folder == 0 {
		m.Perms[snapshot.Name(path)] = 0
	}
	m.Rules = append(m.Rules, f.rulesOutsideTree()...)
	for _, side := range f.sides {
		if side.stamp != "" {
			m.Sides[snapshot.Name(snapshot.Join(path, side.name))] = side.stamp
		}
	}
	for i := range f.entries {
		e := &f.entries[i]
		if reason := e.skipReason(); reason != "" {
			m.Skipped[snapshot.Name(snapshot.Join(path, e.name))] = reason
		} else if e.sub != nil {
			e.sub.addTo(m, snapshot.Join(path, e.name), own.Over(inherited))
		} else if e.unusual(own) {
			m.Perms[snapshot.Name(snapshot.Join(path, e.name))] = e.stat.perm()
		}
	}
}

// describe sums up all that addTo reads, so that the manifest is put together
// only when it may have changed.
func (f *folder) describe() digest {
	own := f.modes()
	d := emptyDigest.number(uint64(own.Folder)<<32 | uint64(own.File)<<16 | uint64(own.Executable)).text(string(f.holds()))
	for _, source := range f.rulesOutsideTree() {
		d = d.text(string(source.Kind)).text(source.Text)
	}
	for _, side := range f.sides {
		d = d.text(side.name).text(side.stamp)
	}
	for i := range f.entries {
		e := &f.entries[i]
		if reason := e.skipReason(); reason != "" {
			d = d.text(e.name).text(reason)
		} else if e.sub != nil {
			d = d.text(e.name).number(uint64(e.sub.described))
		} else if e.unusual(own) {
			d = d.text(e.name).number(uint64(e.stat.perm()))
		}
	}
	return d
}

func (f *folder) holds() snapshot.Holds {
	switch {
	case !f.tree.IsZero():
		return snapshot.Files
	case f.holdsOthers:
		return snapshot.Others
	}
	return snapshot.Nothing
}

// modes leaves zero, to be inherited, the kinds of file that the folder lacks.
func (f *folder) modes() snapshot.Modes {
	files, executables := map[snapshot.Perm]int{}, map[snapshot.Perm]int{}
	// Neighbours are mostly alike, so they are counted in runs.
	var like stat
	run := 0
	endRun := func() {
		switch mode := like.gitMode(); {
		case like.perm() == 0: // which a folder's record cannot express
		case mode == object.File:
			files[like.perm()] += run
		case mode == object.Executable:
			executables[like.perm()] += run
		}
	}
	for i := range f.entries {
		if e := &f.entries[i]; e.state == captured {
			if e.stat.mode != like.mode {
				endRun()
				like, run = e.stat, 0
			}
			run++
		}
	}
	endRun()
	return snapshot.Modes{Folder: f.stat.perm(), File: commonest(files), Executable: commonest(executables)}
}

// commonest breaks a tie for the lower value.
func commonest(counts map[snapshot.Perm]int) (best snapshot.Perm) {
	for perm, n := range counts {
		if n > counts[best] || n == counts[best] && perm < best {
			best = perm
		}
	}
	return best
}

// unusual reports whether e is a file whose permissions need a record of their own.
func (e *entry) unusual(usual snapshot.Modes) bool {
	perm := e.stat.perm()
	return e.state == captured && e.stat.gitMode() != object.Symlink && (perm == 0 || perm != usual.File && perm != usual.Executable)
}

// rulesOutsideTree also returns a rule file that changed between being obeyed and being stored.
func (f *folder) rulesOutsideTree() (sources []ignore.Source) {
	for _, source := range f.sources {
		stored := false
		for _, file := range snapshot.RuleFiles {
			if e := f.find(file.Name); e != nil && file.Kind == source.Kind {
				stored = e.id == object.Hash(object.Blob, []byte(source.Text))
			}
		}
		if !stored {
			sources = append(sources, source)
		}
	}
	return sources
}
