// Package parcel names the parts of a session as it lies on a remote. See docs/dev/format.md.
package parcel

import "strings"

// Version is that of the layout which this release writes.
const Version = 1

// RefPrefix begins the ref of every shared session. No branch list shows it, and no clone fetches it.
const RefPrefix = "refs/tm-sessions/"

// The names in a parcel's tree. Each folder in States is named by a snapshot's id, and holds Manifest and Files.
const (
	HeaderFile = "session.json"
	StepsFile  = "steps.jsonl"
	TurnsFile  = "turns.jsonl"
	States     = "states"
	Manifest   = "manifest.json"
	Files      = "files"
)

// Header is what HeaderFile holds.
type Header struct {
	Version int    `json:"version"`
	Session string `json:"session"`
	// Author is "NAME <EMAIL>" from the sender's git config. Nothing proves it.
	Author string `json:"author,omitempty"`
	// Excluded lists the files and folders that the sender left out.
	Excluded []string `json:"excluded,omitempty"`
	// Withheld lists, as "step:N" and "turn:N", the calls and prompts whose text the sender left out.
	Withheld []string `json:"withheld,omitempty"`
	// OutputThrough is the last step whose output the sender chose to send.
	OutputThrough int `json:"output_through,omitempty"`
}

// Ref names a session's ref. The key tells apart two people's sessions of one id.
func Ref(session, key string) string { return RefPrefix + session + "/" + key }

// ParseRef is the inverse of Ref.
func ParseRef(ref string) (session, key string, ok bool) {
	rest, ours := strings.CutPrefix(ref, RefPrefix)
	session, key, _ = strings.Cut(rest, "/")
	return session, key, ours && session != "" && key != "" && !strings.Contains(key, "/")
}
