package settings

import (
	"fmt"
	"math"
	"strconv"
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

// FormatSize writes a number of bytes for people: "512 B", "1.5 MiB", "5 GiB".
func FormatSize(size int64) string {
	if -1024 < size && size < 1024 {
		return strconv.FormatInt(size, 10) + " B"
	}
	n, power := float64(size)/1024, 0
	for math.Abs(n) >= 1023.95 { // what would round to 1024 is 1 of the next unit
		n, power = n/1024, power+1
	}
	return strings.TrimSuffix(strconv.FormatFloat(n, 'f', 1, 64), ".0") + " " + "KMGTPE"[power:power+1] + "iB"
}
