package table

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
)

const npyMagic = "\x93NUMPY"

var errDamagedNpy = errors.New("the .npy file is damaged or cut short")

// readNpy reads an array of at most two dimensions, in the format that numpy.lib.format describes: the magic, a
// version, the length of a header, the header as a Python dictionary, and the entries.
func readNpy(data []byte) (*Table, error) {
	const versionAt, lengthAt = 6, 8
	start := lengthAt + 2
	if len(data) > versionAt && data[versionAt] > 1 {
		start += 2
	}
	if len(data) < start || unsigned(data[lengthAt:start], false) > uint64(len(data)-start) {
		return nil, errDamagedNpy
	}
	end := start + int(unsigned(data[lengthAt:start], false))
	header, body := strings.ReplaceAll(string(data[start:end]), " ", ""), data[end:]
	field := func(opening, closing string) string {
		_, rest, _ := strings.Cut(header, opening)
		text, _, _ := strings.Cut(rest, closing)
		return text
	}
	size, entry, err := npyType(field("'descr':'", "'"))
	if err != nil {
		return nil, err
	}
	shape := []int{1, 1}
	for axis, text := range strings.FieldsFunc(field("'shape':(", ")"), func(r rune) bool { return r == ',' || r == 'L' }) {
		if axis == len(shape) {
			return nil, fmt.Errorf("the array has the shape (%s), and a table has at most two dimensions: reshape it", field("'shape':(", ")"))
		}
		if shape[axis], err = strconv.Atoi(text); err != nil {
			return nil, errDamagedNpy
		}
	}
	rows, err := zeros(shape[0], shape[1])
	if err != nil {
		return nil, err
	}
	if len(body) != size*shape[0]*shape[1] {
		return nil, fmt.Errorf("%w, or holds more than one array", errDamagedNpy)
	}
	rowStride, columnStride := shape[1], 1
	if field("'fortran_order':", ",") == "True" {
		rowStride, columnStride = 1, shape[0]
	}
	for i, row := range rows {
		for j := range row {
			row[j] = entry(body[size*(i*rowStride+j*columnStride):][:size])
		}
	}
	return &Table{Rows: rows}, nil
}

// npyType gives the size and the decoder of a type such as <f8.
func npyType(name string) (size int, entry func([]byte) float64, err error) {
	code := strings.TrimLeft(name, "<>|=")
	bits := func(b []byte) uint64 { return unsigned(b, name[0] == '>') }
	switch code {
	case "f8":
		entry = func(b []byte) float64 { return math.Float64frombits(bits(b)) }
	case "f4":
		entry = func(b []byte) float64 { return float64(math.Float32frombits(uint32(bits(b)))) }
	case "b1", "u1", "u2", "u4", "u8":
		entry = func(b []byte) float64 { return float64(bits(b)) }
	case "i1", "i2", "i4", "i8":
		entry = func(b []byte) float64 { return float64(int64(bits(b)<<(64-8*len(b))) >> (64 - 8*len(b))) }
	default:
		return 0, nil, errors.New("the array's type is not float64, float32, an integer or bool: save array.astype(float), or a CSV file")
	}
	return int(code[1] - '0'), entry, nil
}

// unsigned reads a whole number of up to 8 bytes.
func unsigned(b []byte, bigEndian bool) uint64 {
	var word [8]byte
	if bigEndian {
		copy(word[8-len(b):], b)
		return binary.BigEndian.Uint64(word[:])
	}
	copy(word[:], b)
	return binary.LittleEndian.Uint64(word[:])
}
