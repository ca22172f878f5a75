package watchman

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

// BSER is Watchman's binary encoding. Its JSON cannot carry a name that is not UTF-8.
const (
	bserHeader = "\x00\x01"
	// maxReply is room for a million long names.
	maxReply = 256 << 20
)

// The tags of BSER's values.
const (
	tagArray = iota
	tagObject
	tagString
	tagInt8
	tagInt16
	tagInt32
	tagInt64
	tagReal
	tagTrue
	tagFalse
	tagNull
)

type (
	array  = []any
	object = map[string]any
)

var errGarbled = errors.New("its answer is garbled")

func encode(request array) []byte {
	body := appendValue(nil, request)
	return append(appendValue([]byte(bserHeader), len(body)), body...)
}

func appendValue(data []byte, value any) []byte {
	switch v := value.(type) {
	case int:
		return binary.NativeEndian.AppendUint32(append(data, tagInt32), uint32(v))
	case bool:
		if v {
			return append(data, tagTrue)
		}
		return append(data, tagFalse)
	case string:
		return append(appendValue(append(data, tagString), len(v)), v...)
	case array:
		data = appendValue(append(data, tagArray), len(v))
		for _, item := range v {
			data = appendValue(data, item)
		}
		return data
	case object:
		data = appendValue(append(data, tagObject), len(v))
		for key, item := range v {
			data = appendValue(appendValue(data, key), item)
		}
		return data
	}
	panic(fmt.Sprintf("no request holds a %T", value))
}

// decoder reads replies. After its first error it returns only zero values.
type decoder struct {
	in  *bufio.Reader
	err error
}

func decode(in *bufio.Reader) (object, error) {
	d := decoder{in: in}
	if string(d.bytes(len(bserHeader))) != bserHeader {
		d.fail()
	}
	d.size()
	reply, ok := d.value().(object)
	if !ok {
		d.fail()
	}
	return reply, d.err
}

func (d *decoder) fail() {
	if d.err == nil {
		d.err = errGarbled
	}
}

func (d *decoder) bytes(n int) []byte {
	data := make([]byte, n)
	if d.err == nil {
		_, d.err = io.ReadFull(d.in, data)
	}
	return data
}

func (d *decoder) size() int {
	n, ok := d.value().(int64)
	if !ok || n < 0 || n > maxReply {
		d.fail()
		return 0
	}
	return int(n)
}

func (d *decoder) value() any {
	tag := d.bytes(1)[0]
	if d.err != nil {
		return nil
	}
	switch tag {
	case tagArray:
		var items array
		for n := d.size(); n > 0 && d.err == nil; n-- {
			items = append(items, d.value())
		}
		return items
	case tagObject:
		fields := object{}
		for n := d.size(); n > 0 && d.err == nil; n-- {
			key, _ := d.value().(string)
			fields[key] = d.value()
		}
		return fields
	case tagString:
		return string(d.bytes(d.size()))
	case tagInt8:
		return int64(int8(d.bytes(1)[0]))
	case tagInt16:
		return int64(int16(binary.NativeEndian.Uint16(d.bytes(2))))
	case tagInt32:
		return int64(int32(binary.NativeEndian.Uint32(d.bytes(4))))
	case tagInt64:
		return int64(binary.NativeEndian.Uint64(d.bytes(8)))
	case tagTrue, tagFalse:
		return tag == tagTrue
	case tagReal:
		d.bytes(8) // nothing that we read is one
	case tagNull:
	default:
		d.fail()
	}
	return nil
}
