package ir

import "fmt"

// Pos is a byte offset into the source text.
type Pos uint32

// Error is a fault in the input, or a use of something unsupported, at a known place.
//
// Code deep in the compiler panics with an *Error, which the driver recovers and reports. Any
// other panic is a bug in gollc.
type Error struct {
	Pos     Pos
	Message string
}

func (e *Error) Error() string { return e.Message }

// Errorf returns an error at pos.
func Errorf(pos Pos, format string, args ...any) *Error {
	return &Error{pos, fmt.Sprintf(format, args...)}
}

// Errorf returns an error at the instruction that a node came from.
func (f *Func) Errorf(at Origin, format string, args ...any) *Error {
	return Errorf(f.Sites[at].Pos, format, args...)
}

// Catch turns a panic with an *Error into that error. Call it with defer.
func Catch(err *error) {
	switch fault := recover().(type) {
	case nil:
	case *Error:
		*err = fault
	default:
		panic(fault)
	}
}
