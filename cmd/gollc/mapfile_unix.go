//go:build unix

package main

import (
	"os"
	"syscall"
)

// loadFile returns a file's contents. Mapping spares a copy before any worker can start.
func loadFile(path string) ([]byte, error) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return os.ReadFile(path) // only a regular file with contents can be mapped
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return syscall.Mmap(int(file.Fd()), 0, int(info.Size()), syscall.PROT_READ, syscall.MAP_PRIVATE)
}
