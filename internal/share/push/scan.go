package push

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"timemachine/internal/base/parallel"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
	"timemachine/internal/share/leaks"
)

// Finding says where a secret seems to be. It never holds the secret.
type Finding struct {
	// In is "file", "call" or "prompt".
	In   string `json:"in"`
	Path string `json:"path,omitempty"`
	Line int    `json:"line,omitempty"`
	Step *int   `json:"step,omitempty"`
	Turn int    `json:"turn,omitempty"`
	Rule string `json:"rule"`
}

// Text is the "step:N" or "turn:N" that names the finding's call or prompt.
func (f Finding) Text() string {
	if f.Step == nil {
		return turnName(f.Turn)
	}
	return stepName(*f.Step)
}

// text is a step or a prompt that is yet to be scanned.
type text struct {
	where Finding
	text  string
}

func scan(ctx context.Context, db *object.DB, files []Version, texts []text, allow Choice) ([]Finding, error) {
	scanner, err := leaks.New()
	if err != nil {
		return nil, err
	}
	allowed := func(path string) bool {
		return path != "" && slices.ContainsFunc(allow.Paths, func(dir string) bool { return snapshot.Within(path, dir) })
	}
	found := make([]Finding, len(files)+len(texts))
	tasks := make([]int, len(found))
	for i := range tasks {
		tasks[i] = i
	}
	err = parallel.Each(ctx, tasks, func(_ context.Context, i int) error {
		if i >= len(files) {
			if t := texts[i-len(files)]; !allowed(t.where.Path) && !slices.Contains(allow.Texts, t.where.Text()) {
				hit, _ := scanner.Scan("", t.text)
				found[i] = t.where
				found[i].Rule = hit.Rule
			}
			return nil
		}
		v := files[i]
		if allowed(v.Path) {
			return nil
		}
		hit, err := scanFile(scanner, db, v)
		found[i] = Finding{In: "file", Path: v.Path, Line: hit.Line, Step: &v.Step, Rule: hit.Rule}
		return err
	})
	return slices.DeleteFunc(found, func(f Finding) bool { return f.Rule == "" }), err
}

// scanFile reads in pieces that overlap by more than any key is long. Without its zero bytes, UTF-16 reads as text.
func scanFile(scanner *leaks.Scanner, db *object.DB, v Version) (leaks.Hit, error) {
	const piece, overlap = 1 << 20, 32 << 10
	stream, size, err := db.Stream(v.id)
	if err != nil {
		return leaks.Hit{}, err
	}
	defer stream.Close()
	buffer, tail, lines := make([]byte, min(piece, size+1)), "", 0
	for {
		n, err := io.ReadFull(stream, buffer)
		if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
			return leaks.Hit{}, err
		}
		text := tail + strings.ReplaceAll(string(buffer[:n]), "\x00", "")
		if hit, found := scanner.Scan(v.Path, text); found || err != nil {
			hit.Line += lines
			return hit, nil
		}
		cut := max(0, len(text)-overlap)
		tail, lines = text[cut:], lines+strings.Count(text[:cut], "\n")
	}
}
