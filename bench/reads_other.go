//go:build bench && !linux

package main

import "errors"

func filesRead(string, func()) (int, error) {
	return 0, errors.New("counting reads needs Linux")
}
