package stack

import (
	"runtime"
	"unsafe"
)

// allowance is how far, in bytes, the goroutine's stack may deepen between two unwindings of the host's.
const allowance = 16 << 10

// shallowest is the highest address of the goroutine's stack, which grows downwards, since the last unwinding.
var shallowest uintptr

// Guard empties the host's stack if it may have grown deep. To switch goroutines on WebAssembly, Go returns from every
// host frame, and it enters each again only when that call's turn comes. So yielding does it.
func Guard() {
	var local byte
	here := uintptr(unsafe.Pointer(&local)) //nolint:gosec // The address is only compared.
	if here+allowance < shallowest {
		runtime.Gosched()
		shallowest = here
	}
	shallowest = max(shallowest, here)
}
