// Package wgsl runs tapes on a GPU, in WebGPU's shading language, and summarises their outputs there.
//
// A tape runs in one of two ways, with the integer random streams of the other back ends. A step is translated to
// float32, which is quick. Any tape can be interpreted with float64 done in integers, which gives the CPU's bits.
package wgsl

import (
	"embed"
	"encoding/binary"
	"strings"
	"time"
)

// Device is a GPU.
type Device interface {
	// IsSoftware reports whether a processor stands in for the GPU.
	IsSoftware() (bool, error)
	// Open takes size bytes of zeroed memory.
	Open(size int) (Memory, error)
}

// Memory is a buffer on a device, bound as frame.wgsl declares. What is asked of it happens in the order asked.
type Memory interface {
	// Compile starts to prepare a shader, with what it reads at bindings 3 and 4, and some bytes of scratch space at 6.
	// It returns what waits for the shader.
	Compile(source string, constants, numbers []byte, scratch int) func() (Shader, error)
	Read(offset, size int) Pending
	Close()
}

// Shader is compiled code.
type Shader interface {
	// Dispatch gives bindings 1 and 5 to columns × rows workgroups, and returns their results, which start as zeros.
	Dispatch(call, inputs []byte, columns, rows, resultSize int) Pending
}

// Pending waits for work that has been submitted. It gives the work's bytes, and how long the device took.
type Pending func() ([]byte, time.Duration, error)

//go:embed *.wgsl
var files embed.FS

// source joins declarations, what every shader has, and the named files.
func source(declarations string, names ...string) string {
	parts := []string{declarations}
	for _, name := range append([]string{"frame", "bits"}, names...) {
		text, _ := files.ReadFile(name + ".wgsl")
		parts = append(parts, string(text))
	}
	return strings.Join(parts, "\n")
}

// workgroupSize is that of the shaders that give each lane a thread.
const workgroupSize = 64

func workgroups(lanes int) int { return (lanes + workgroupSize - 1) / workgroupSize }

func appendWords(b []byte, words ...uint32) []byte {
	for _, w := range words {
		b = binary.LittleEndian.AppendUint32(b, w)
	}
	return b
}

func bit(set bool) uint32 {
	if set {
		return 1
	}
	return 0
}
