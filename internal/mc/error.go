package mc

import "fmt"

// Error is machine code that no object can hold, such as a branch that does not reach. A stream
// panics with one.
type Error struct {
	Message string
	Within  Symbol // the symbol of the table that is at fault, or the last before the fault, if that is known
}

func (e *Error) Error() string { return e.Message }

// Errorf returns an error that has no place yet.
func Errorf(format string, args ...any) *Error { return &Error{Message: fmt.Sprintf(format, args...)} }
