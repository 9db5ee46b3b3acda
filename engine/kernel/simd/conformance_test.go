package simd_test

import (
	"bytes"
	"testing"

	"monro/engine/kernel/interp"
	"monro/engine/kernel/kerneltest"
	"monro/engine/kernel/native"
	"monro/engine/kernel/simd"
)

func TestRandomProgramsMatchTheInterpreter(t *testing.T) {
	runtime := native.NewHost().Runtime
	for i, c := range kerneltest.Cases() {
		want, _ := c.Run(interp.Host{}, kerneltest.Lanes)
		for j, plain := range []bool{false, true} {
			paths := []int{1, 8, 1000}[(i+j)%3]
			if got, err := c.Run(simd.Host{Runtime: runtime, Plain: plain}, paths); err != nil || !bytes.Equal(got, want) {
				t.Fatalf("case %d, plain %v, %d paths: the back ends differ; %v", i, plain, paths, err)
			}
		}
	}
}
