//go:build unix

package main

import (
	"os"
	"syscall"
)

// mapFile returns the contents of a regular file that is not empty. Mapping spares a copy before any
// worker can start.
func mapFile(file *os.File, size int) ([]byte, error) {
	return syscall.Mmap(int(file.Fd()), 0, size, syscall.PROT_READ, syscall.MAP_PRIVATE)
}
