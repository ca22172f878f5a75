package main

import (
	"context"

	"timemachine/internal/cause/why"
	"timemachine/internal/session/history"
	"timemachine/internal/session/mask"
)

// maskedRanking is the ranking of tm why for a step, or for the last failing run, with secrets masked.
func maskedRanking(ctx context.Context, h *history.History, step string) (*why.Report, error) {
	answer, err := why.Explain(ctx, h, why.Question{Run: step})
	if err != nil {
		return nil, err
	}
	files := mask.NewReader(h.Store.DB)
	for i := range min(len(answer.Suspects), why.MaxSuspects) {
		if answer.Suspects[i], err = why.Masked(files, answer.Suspects[i]); err != nil {
			return nil, err
		}
	}
	return new(answer.Report()), nil
}
