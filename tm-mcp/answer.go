package main

import (
	"encoding/json"

	"timemachine/internal/base/fail"
	"timemachine/internal/base/words"
)

// succeeded puts the status ahead of the fields of result, which has at least one.
func succeeded(result any) (json.RawMessage, error) {
	fields, err := words.JSON(result)
	if err != nil {
		return nil, err
	}
	return append([]byte(`{"status":"ok",`), fields[1:]...), nil
}

func failed(cause error, spell fail.Speller) (json.RawMessage, error) {
	return words.JSON(struct {
		Status string   `json:"status"`
		Error  string   `json:"error"`
		Hints  []string `json:"hints,omitempty"`
	}{"error", cause.Error(), fail.Hints(cause, spell)})
}
