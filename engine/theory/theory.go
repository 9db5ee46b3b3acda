package theory

import (
	"errors"
	"fmt"

	"monro/engine/api"
	"monro/engine/fault"
)

// HoldsIf is Holds when ok, and Fails otherwise.
func HoldsIf(ok bool) api.Status {
	if ok {
		return api.Holds
	}
	return api.Fails
}

// HoldsOrUnknown is Holds when it was shown, and Unknown otherwise.
func HoldsOrUnknown(shown bool) api.Status {
	if shown {
		return api.Holds
	}
	return api.Unknown
}

// Assume reports an assumption, with a formatted detail.
func Assume(id api.AssumptionID, status api.Status, format string, args ...any) api.Assumption {
	return id.Found(status, fmt.Sprintf(format, args...))
}

// Failed is the error of a method whose assumption is certainly false.
func Failed(id api.AssumptionID, format string, args ...any) error {
	return Assume(id, api.Fails, format, args...)
}

// Undecided is the error of a method that cannot tell whether its assumption is true, or cannot afford to.
func Undecided(id api.AssumptionID, format string, args ...any) error {
	return Assume(id, api.Unknown, format, args...)
}

// Reason is the assumption behind an error. Any other error leaves the given assumption unknown.
func Reason(id api.AssumptionID, err error) api.Assumption {
	if a, ok := errors.AsType[api.Assumption](err); ok {
		return a
	}
	if errors.Is(err, fault.ErrInternal) {
		id = api.Internal
	}
	return Assume(id, api.Unknown, "%v", err)
}
