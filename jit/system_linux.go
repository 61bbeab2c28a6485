//go:build (amd64 || arm64) && !android

package jit

import (
	"syscall"

	"github.com/ebitengine/purego"
)

func openLibrary(name string) (library, error) {
	handle, err := purego.Dlopen(name, purego.RTLD_NOW|purego.RTLD_LOCAL)
	return library(handle), err
}

// lookup returns the address of a symbol, or 0.
func (l library) lookup(name string) uintptr {
	address, _ := purego.Dlsym(uintptr(l), name)
	return address
}

// bind sets the Go function that function points to, so that it calls the code at an address.
func bind(function any, address uintptr) { purego.RegisterFunc(function, address) }

// call runs code that takes and returns nothing.
func call(address uintptr) { purego.SyscallN(address) }

func callbackAddress(function any) uintptr { return purego.NewCallback(function) }

// mapMemory returns zeroed pages that can be written.
func mapMemory(size int) ([]byte, error) {
	return syscall.Mmap(-1, 0, size, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON)
}

func protect(pages []byte, to access) error {
	return syscall.Mprotect(pages, [...]int{executable: syscall.PROT_READ | syscall.PROT_EXEC, readOnly: syscall.PROT_READ}[to])
}

func unmapMemory(pages []byte) error { return syscall.Munmap(pages) }
