package main

import (
	"bytes"
	"encoding/json"

	"timemachine/internal/base/fail"
)

// succeeded puts the status ahead of the fields of result, which has at least one.
func succeeded(result any) (json.RawMessage, error) {
	fields, err := encode(result)
	if err != nil {
		return nil, err
	}
	return append([]byte(`{"status":"ok",`), fields[1:]...), nil
}

func failed(cause error, spell fail.Speller) (json.RawMessage, error) {
	return encode(struct {
		Status string   `json:"status"`
		Error  string   `json:"error"`
		Hints  []string `json:"hints,omitempty"`
	}{"error", cause.Error(), fail.Hints(cause, spell)})
}

// encode leaves <, > and & as they are, since a model reads the text.
func encode(v any) ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(v)
	return bytes.TrimSpace(text.Bytes()), err
}
