// Package stack lets the engine recurse deeply in a browser.
//
// A goroutine's own stack grows as needed, but on WebAssembly each call also takes a frame of the host's stack, which may
// have as little as 512 KB. A function whose depth of recursion follows the user's model calls [Guard] as it begins.
package stack
