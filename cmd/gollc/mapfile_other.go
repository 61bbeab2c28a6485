//go:build !unix

package main

import "os"

func loadFile(path string) ([]byte, error) { return os.ReadFile(path) }
