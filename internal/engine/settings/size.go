package settings

import (
	"fmt"
	"math"
	"strings"
	"unicode"
)

func (v value) size(to *int64) error {
	number := strings.TrimRightFunc(v.text, unicode.IsLetter)
	n := math.Round(decimal(strings.TrimSpace(number)) * unit(strings.ToLower(v.text[len(number):])))
	if math.IsNaN(n) || n < 1 || n > 1<<62 {
		return fmt.Errorf(`%v is not a size above zero; write it like "50MiB", "5 GB" or a number of bytes`, v)
	}
	*to = int64(n)
	return nil
}

// unit gives the bytes in a unit, or 0 for an unknown one. A bare letter is
// binary, as it is for git and du.
func unit(name string) float64 {
	if name == "" || name == "b" || name == "byte" || name == "bytes" {
		return 1
	}
	power := float64(strings.IndexByte("kmgtpe", name[0]) + 1)
	switch rest := name[1:]; {
	case power == 0:
		return 0
	case rest == "b":
		return math.Pow(1000, power)
	case rest == "" || rest == "i" || rest == "ib":
		return math.Pow(1024, power)
	}
	return 0
}
