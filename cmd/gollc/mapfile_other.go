//go:build !unix

package main

import (
	"io"
	"os"
)

func mapFile(file *os.File, _ int) ([]byte, error) { return io.ReadAll(file) }
