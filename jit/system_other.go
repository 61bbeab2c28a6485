//go:build !linux || android || !(amd64 || arm64)

package jit

import (
	"errors"
	"fmt"
	"runtime"
)

var errPlatform = fmt.Errorf("%w: code can be loaded only on linux/amd64 and linux/arm64, and this is %s/%s; compile it to an object instead",
	errors.ErrUnsupported, runtime.GOOS, runtime.GOARCH)

// openLibrary fails, so New does, and nothing reaches the rest.
func openLibrary(string) (library, error) { return 0, errPlatform }

func (library) lookup(string) uintptr { panic(errPlatform) }
func bind(any, uintptr)               { panic(errPlatform) }
func call(uintptr)                    { panic(errPlatform) }
func callbackAddress(any) uintptr     { panic(errPlatform) }
func mapMemory(int) ([]byte, error)   { panic(errPlatform) }
func protect([]byte, access) error    { panic(errPlatform) }
func unmapMemory([]byte) error        { panic(errPlatform) }
