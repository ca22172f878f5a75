package fork

import (
	"context"
	"crypto/rand"
	"strings"
	"time"

	"timemachine/internal/engine/capture"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/engine/store"
	"timemachine/internal/git/object"
	"timemachine/internal/session/history"
	"timemachine/internal/session/ledger"
	"timemachine/internal/session/origin"
	"timemachine/internal/session/timeline"
)

// Here begins the session of a fork in place, whose files are already back at the state.
func Here(ctx context.Context, st *store.Store, state *history.State, id string) (string, error) {
	return begin(ctx, st, st, state, st.Root, st.Head(), id)
}

// begin gives the fork at root a session whose baseline is the state. The store to has its objects.
func begin(ctx context.Context, from, to *store.Store, state *history.State, root, head string, id string) (string, error) {
	if id == "" {
		id = "fork-" + strings.ToLower(rand.Text()[:6])
	}
	if err := timeline.CheckID(id); err != nil {
		return "", err
	}
	session, began := timeline.At(to, id), time.Now().UTC().Truncate(time.Microsecond)
	l, err := ledger.Open(ctx, to, session)
	if err != nil {
		return "", err
	}
	defer l.Close()
	err = ledger.Write(to, session, func(b *ledger.Book) error {
		err := b.Baseline(capture.Result{Snapshot: state.ID, Head: head}, false)
		b.State.Ended = true // nobody works in it until it is resumed
		return err
	})
	if err != nil {
		return "", err
	}
	return session.ID, origin.Record(origin.Link{
		From: origin.End{Root: snapshot.Name(from.Root), Session: state.Session.ID},
		To:   origin.End{Root: snapshot.Name(root), Session: session.ID},
		Step: state.Step.N, Before: state.Before, Snapshot: state.ID, Time: began,
	}, state.Session, session)
}

// objectsOf lists all that a snapshot is made of.
func objectsOf(db *object.DB, id object.ID) (ids []object.ID, err error) {
	var trees []object.ID
	for !id.IsZero() {
		commit, err := db.ReadCommit(id)
		if err != nil {
			return nil, err
		}
		ids, trees, id = append(ids, id), append(trees, commit.Tree), commit.Parent
	}
	for i := 0; i < len(trees); i++ {
		entries, err := db.ReadTree(trees[i])
		if err != nil {
			return nil, err
		}
		for _, e := range entries {
			if e.Mode == object.Dir {
				trees = append(trees, e.ID)
			} else {
				ids = append(ids, e.ID)
			}
		}
	}
	return append(ids, trees...), nil
}

// copyObjects shares no file between the stores, so that either can forget or be cleaned up alone.
func copyObjects(from, to *object.DB, ids []object.ID) error {
	batch := to.NewBatch()
	defer batch.Abort()
	if err := batch.Copy(from, ids); err != nil {
		return err
	}
	return batch.Commit()
}
