//go:build unix

package main

import (
	"os"
	"syscall"
)

func peakMemory(state *os.ProcessState) float64 {
	return float64(state.SysUsage().(*syscall.Rusage).Maxrss)
}
