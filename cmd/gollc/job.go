package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime/pprof"

	"github.com/gollc/gollc/internal/driver"
)

// job is what both commands are told: the inputs, one output and how to get from those to that.
type job struct {
	driver.Config
	log           *reporter
	input, output string
	others        []string // the inputs after the first
	cpuProfile    string
	in            driver.Input // once it is read
	inputs        []inputFile
	wantsVersion  bool
}

// standardStream is the name that stands for standard input or output.
const standardStream = "-"

// fileError says what could not be done to which file, and why.
func fileError(action, path string, err error) error {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	} else if inner, ok := errors.AsType[*os.LinkError](err); ok {
		err = inner.Err
	}
	return fmt.Errorf("cannot %s %s: %w", action, path, err)
}

// profiled runs work, and writes its CPU profile if there is a path for one.
func (j *job) profiled(work func() error) error {
	if j.cpuProfile == "" {
		return work()
	}
	var profile bytes.Buffer
	if err := pprof.StartCPUProfile(&profile); err != nil {
		return err
	}
	err := work()
	pprof.StopCPUProfile()
	if err != nil {
		return err
	}
	return j.write(j.cpuProfile, driver.Text{profile.Bytes()})
}
