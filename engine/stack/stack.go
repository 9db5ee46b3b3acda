//go:build !wasm

package stack

// Guard does nothing here, since there is no host.
func Guard() {}
