package stresstest

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// The pack holds the only copy of a file, and the repair has to replace it.
func TestFaultsInARepair(t *testing.T) {
	atEveryWrite(t, func(p *project) scene {
		p.put("gone", file("in no later state"))
		files := p.files()
		p.call("delete", func() { p.check(os.Remove(p.path("gone"))) })
		p.must(p.Command("tm-gc", "gc"))
		p.cutShort("pack")
		return scene{
			command: func() *exec.Cmd { return p.Command("tm-gc", "verify", "--repair") },
			calls:   []string{"fsync", "rename"},
			verify: func(outcome) {
				p.must(p.Command("tm-gc", "verify", "--repair"))
				p.holds(p.sound()[0].Snapshot, files)
			},
		}
	})
}

// cutShort takes the last byte off the store's pack, or its index.
func (p *project) cutShort(ending string) {
	packs, err := filepath.Glob(filepath.Join(p.Store(p.Project), "shadow.git", "objects", "pack", "*."+ending))
	p.check(err)
	info, err := os.Stat(packs[0])
	p.check(err)
	p.check(os.Truncate(packs[0], info.Size()-1))
}
