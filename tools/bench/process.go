package main

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"time"
)

// cost is what one run of a command printed and took.
type cost struct {
	output    string
	wall, cpu float64 // seconds
	memory    float64 // the peak, in the system's unit
}

// run runs a command in a folder, or in the current one if that is "".
func run(folder string, command ...string) (cost, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Minute)
	defer cancel()
	process := exec.CommandContext(ctx, command[0], command[1:]...)
	process.Dir = folder
	start := time.Now()
	output, err := process.CombinedOutput()
	if err != nil {
		return cost{}, fmt.Errorf("%s: %w\n%.1000s", filepath.Base(command[0]), err, output)
	}
	state := process.ProcessState
	return cost{string(output), time.Since(start).Seconds(), (state.UserTime() + state.SystemTime()).Seconds(), peakMemory(state)}, nil
}
