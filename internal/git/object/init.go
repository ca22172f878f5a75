package object

import (
	"fmt"
	"os"
	"path/filepath"
)

// The checks switched off under [fsck] guard a checkout by git, which never
// happens here, and a snapshot must hold those files whatever they contain.
const config = `[core]
	repositoryformatversion = 0
	bare = true
	sharedRepository = 0600
	logAllRefUpdates = false
	hooksPath = /dev/null
[gc]
	auto = 0
[maintenance]
	auto = false
[fsck]
	gitmodulesBlob = ignore
	gitmodulesLarge = ignore
	gitmodulesName = ignore
	gitmodulesParse = ignore
	gitmodulesPath = ignore
	gitmodulesSymlink = ignore
	gitmodulesUpdate = ignore
	gitmodulesUrl = ignore
	gitattributesBlob = ignore
	gitattributesLarge = ignore
	gitattributesLineLength = ignore
	gitattributesSymlink = ignore
	gitignoreSymlink = ignore
	mailmapSymlink = ignore
`

// Init makes gitDir a durable, private, bare repository, adding whatever it lacks. It may
// be repeated, interrupted, or run by several processes at once.
func Init(gitDir string) error {
	for _, dir := range [...]string{packDir, "refs"} {
		if err := os.MkdirAll(filepath.Join(gitDir, dir), 0o700); err != nil {
			return fmt.Errorf("create the snapshot repository: %w", err)
		}
	}
	db := Open(gitDir)
	// HEAD comes last because it is what makes git see a repository.
	for _, f := range [...]struct{ name, text string }{{"config", config}, {"HEAD", "ref: refs/heads/main\n"}} {
		if hasContent(db.path(f.name)) {
			continue
		}
		if err := db.writeFile(f.name, []byte(f.text)); err != nil {
			return fmt.Errorf("create the snapshot repository: %w", err)
		}
	}
	return syncPaths([]string{gitDir, db.path("HEAD"), db.path("config")})
}

// hasContent is false for an empty file, which is what a power loss usually
// leaves of one that was not synced.
func hasContent(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Size() > 0
}
