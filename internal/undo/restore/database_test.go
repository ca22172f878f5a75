package restore

import (
	"os/exec"
	"syscall"
	"testing"
)

// A restore is cut off between a database's files, and a program then writes a new log.
func TestDatabaseAfterACutOff(t *testing.T) {
	if _, err := exec.LookPath("sqlite3"); err != nil {
		t.Skip("it needs the sqlite3 program")
	}
	t.Parallel()
	p := newProject(t)
	sql := func(text string) string {
		out, err := exec.Command("sqlite3", "-cmd", ".output /dev/null", "-cmd", ".dbconfig no_ckpt_on_close on", "-cmd", ".output", p.path("app.db"), text).CombinedOutput()
		p.check(err)
		return string(out)
	}
	p.put(".gitignore", "*-wal\n*-shm\n")
	sql("pragma journal_mode=wal; create table t(x); insert into t values(1); pragma wal_checkpoint(truncate)")
	target := p.snap()
	sql("create table pad(b); insert into pad values(zeroblob(50000)); pragma wal_checkpoint(truncate); insert into t values(2)")
	p.intercept = func(verb, _ string) error {
		if verb == "swap" {
			return syscall.EIO
		}
		return nil
	}
	if _, err := p.restore(target); err == nil {
		t.Fatal("the restore was not cut off")
	}
	p.intercept = nil
	sql("delete from pad; insert into t values(3)")
	p.finish()
	if got := sql("pragma integrity_check; select group_concat(x) from t"); got != "ok\n1\n" {
		t.Errorf("after --continue the database says %q", got)
	}
}
