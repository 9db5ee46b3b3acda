// Package fault turns a panic into an error, so that it spoils only its own part of the work.
package fault

import (
	"errors"
	"fmt"
	"path"
	"runtime"
	"strings"
)

// ErrInternal is wrapped by the error of a panic: a fault of Monro's, and not of the request.
var ErrInternal = errors.New("internal error")

// Contain does some work, and turns a panic in it into an error that says where it arose.
func Contain[Result any](work func() (Result, error)) (result Result, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w in %s: %v; this is a fault in Monro, and not in the model", ErrInternal, panicSite(), cause)
		}
	}()
	return work()
}

// panicSite is the innermost line of Monro's own code under a panic that Contain has caught.
func panicSite() string {
	const recovering = 3 // Callers, this function and Contain's deferred one
	callers := make([]uintptr, 64)
	frames := runtime.CallersFrames(callers[:runtime.Callers(recovering, callers)])
	for {
		frame, more := frames.Next()
		if strings.HasPrefix(frame.Function, "monro/") || strings.HasPrefix(frame.Function, "main.") || !more {
			return fmt.Sprintf("%s/%s:%d", path.Base(path.Dir(frame.File)), path.Base(frame.File), frame.Line)
		}
	}
}
