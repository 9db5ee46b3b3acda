//go:build js && wasm

package main

import (
	"errors"
	"time"

	"github.com/hack-pad/safejs"

	"monro/engine/kernel/wgsl"
)

// webGPU is the device that the worker provides: see site/lib/engine/gpu.ts. It waits for promises,
// so it must not be used from the goroutine that JavaScript called into.
type webGPU struct{}

func (webGPU) IsSoftware() (bool, error) {
	software, err := begin(must(safejs.Global().Get("monroGPU")), "isSoftware")()
	return err == nil && must(software.Bool()), err
}

func (webGPU) Open(size int) (wgsl.Memory, error) {
	opened, err := begin(must(safejs.Global().Get("monroGPU")), "openMemory", size)()
	return memory{opened}, err
}

type memory struct{ safejs.Value }

func (m memory) Compile(source string, constants, numbers []byte, scratch int) func() (wgsl.Shader, error) {
	wait := begin(m.Value, "compile", source, bytesToJS(constants), bytesToJS(numbers), scratch)
	return func() (wgsl.Shader, error) {
		compiled, err := wait()
		return shader{compiled}, err
	}
}

func (m memory) Read(offset, size int) wgsl.Pending {
	return pending(begin(m.Value, "read", offset, size))
}

func (m memory) Close() { must(m.Call("close")) }

type shader struct{ safejs.Value }

func (s shader) Dispatch(call, inputs []byte, columns, rows, resultSize int) wgsl.Pending {
	return pending(begin(s.Value, "dispatch", bytesToJS(call), bytesToJS(inputs), columns, rows, resultSize))
}

func pending(wait func() (safejs.Value, error)) wgsl.Pending {
	return func() ([]byte, time.Duration, error) {
		done, err := wait()
		if err != nil {
			return nil, 0, err
		}
		milliseconds := must(must(done.Get("milliseconds")).Float())
		return bytesToGo(must(done.Get("bytes"))), time.Duration(milliseconds * float64(time.Millisecond)), nil
	}
}

// begin calls a method that returns a promise, and returns what waits for that to settle.
func begin(object safejs.Value, method string, args ...any) func() (safejs.Value, error) {
	var value safejs.Value
	var err error
	var resolve, reject safejs.Func
	settled := make(chan struct{})
	handler := func(take func(safejs.Value)) safejs.Func {
		return must(safejs.FuncOf(func(_ safejs.Value, args []safejs.Value) any {
			take(args[0])
			resolve.Release()
			reject.Release()
			close(settled)
			return nil
		}))
	}
	resolve = handler(func(v safejs.Value) { value = v })
	reject = handler(func(v safejs.Value) { err = errors.New(must(must(v.Get("message")).String())) })
	must(must(object.Call(method, args...)).Call("then", resolve, reject))
	return func() (safejs.Value, error) {
		<-settled
		return value, err
	}
}
