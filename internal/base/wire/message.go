// Package wire is how programs talk to a project's watcher: the socket and the messages on it.
// A hook imports it, so it uses nothing that slows a start, such as package net.
package wire

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
)

// A message is a count and that many strings, each after its length. The first string
// says what it is. Every release must keep this framing, so that any can replace any other.
const (
	maxFields = 1 << 21
	// MaxField is the longest string in a message.
	MaxField = 1 << 20
)

// Working is a heartbeat. The files read and the files to read follow.
const Working = "working"

// ErrGarbled means that the other end does not speak as this one does.
var ErrGarbled = errors.New("a garbled message")

// Send writes one message.
func Send(w io.Writer, fields ...string) error {
	size := binary.MaxVarintLen32
	for _, field := range fields {
		size += binary.MaxVarintLen32 + len(field)
	}
	data := binary.AppendUvarint(make([]byte, 0, size), uint64(len(fields)))
	for _, field := range fields {
		data = append(binary.AppendUvarint(data, uint64(len(field))), field...)
	}
	_, err := w.Write(data)
	return err
}

// Receive reads one message, which has at least one field.
func Receive(r *bufio.Reader) (fields []string, err error) {
	count, err := binary.ReadUvarint(r)
	if err != nil {
		return nil, err
	}
	if count == 0 || count > maxFields {
		return nil, ErrGarbled
	}
	for range count {
		size, err := binary.ReadUvarint(r)
		if err != nil {
			return nil, err
		}
		if size > MaxField {
			return nil, ErrGarbled
		}
		field := make([]byte, size)
		if _, err := io.ReadFull(r, field); err != nil {
			return nil, err
		}
		fields = append(fields, string(field))
	}
	return fields, nil
}
