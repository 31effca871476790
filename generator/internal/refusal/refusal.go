// Package refusal marks the errors that are an input's doing. Only these may be handled, by a retry or by
// leaving a solution out. Any other error is a fault of ours, and must reach the user.
package refusal

import (
	"errors"
	"fmt"
)

type (
	unsupported struct{ error }
	doesNotFit  struct{ error }
)

func (e unsupported) Unwrap() error { return e.error }
func (e doesNotFit) Unwrap() error  { return e.error }

// Unsupported refuses a feature, or a combination of values.
func Unsupported(format string, args ...any) error { return unsupported{fmt.Errorf(format, args...)} }

// DoesNotFit refuses a kernel that exceeds a resource, such as registers or LDS.
func DoesNotFit(format string, args ...any) error { return doesNotFit{fmt.Errorf(format, args...)} }

// IsDoesNotFit reports whether err came from DoesNotFit.
func IsDoesNotFit(err error) bool { return errors.As(err, new(doesNotFit)) }

// Is reports whether err is a refusal of either kind.
func Is(err error) bool { return IsDoesNotFit(err) || errors.As(err, new(unsupported)) }

// KeyError is a refusal that a message should place at one key of the input.
type KeyError struct {
	error
	Key string
}

func (e KeyError) Unwrap() error { return e.error }

// OfKey is Unsupported for the value of one key.
func OfKey(key, format string, args ...any) error { return KeyError{Unsupported(format, args...), key} }
