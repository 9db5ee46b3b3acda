package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
)

var errInterrupted = errors.New("interrupted")

var (
	// interrupted is done after Ctrl-C.
	interrupted = context.Background()
	// deferring counts the stretches of work under way that Ctrl-C must not cut short.
	deferring atomic.Int32
)

// watchForInterrupt makes Ctrl-C end the process at once, wherever it is, unless that is deferred.
func watchForInterrupt() {
	var restore func()
	interrupted, restore = signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(interrupted, func() {
		restore() // A second interrupt ends the process in any case.
		if deferring.Load() == 0 {
			fail(errInterrupted)
		}
	})
}

// deferInterrupt keeps Ctrl-C from ending the process until the function that it returns is called, if ever.
func deferInterrupt() (end func()) {
	deferring.Add(1)
	return func() {
		if deferring.Add(-1) == 0 && interrupted.Err() != nil {
			fail(errInterrupted)
		}
	}
}
