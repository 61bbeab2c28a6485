package jit

import (
	"reflect"
	"slices"
	"unsafe"
)

// This file adapts calls to purego. In both directions an i1 is taken as a byte, since only its lowest
// bit is defined.

var byteType = reflect.TypeFor[byte]()

func boolOf(t reflect.Type, bits reflect.Value) reflect.Value {
	return reflect.ValueOf(bits.Uint()&1 != 0).Convert(t)
}

// caller returns a way to call the code at an address as a function of a Go type.
func caller(t reflect.Type, address uintptr) func([]reflect.Value) []reflect.Value {
	returnsBool, native := t.NumOut() == 1 && t.Out(0).Kind() == reflect.Bool, t
	if returnsBool {
		native = reflect.FuncOf(slices.Collect(t.Ins()), []reflect.Type{byteType}, false)
	}
	function := reflect.New(native)
	bind(function.Interface(), address)
	if !returnsBool {
		return function.Elem().Call
	}
	return func(args []reflect.Value) []reflect.Value {
		return []reflect.Value{boolOf(t.Out(0), function.Elem().Call(args)[0])}
	}
}

// pointerTo turns an address outside Go's memory into a pointer.
func pointerTo[T any](address uintptr) *T { return *(**T)(unsafe.Pointer(&address)) }
