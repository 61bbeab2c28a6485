package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/pprof"
	"strings"
	"syscall"
	"unsafe"

	"github.com/gollc/gollc/internal/driver"
)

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

// readInput reads the module and the library, if there is one.
func (j *job) readInput(library string) (in driver.Input, err error) {
	if in.Source, err = j.readSource(j.input); err == nil && library != "" {
		in.Library, err = j.readSource(library)
	}
	return in, err
}

func (j *job) readSource(path string) (source driver.Source, err error) {
	var text []byte
	var info fs.FileInfo
	if path == standardStream {
		path = "<stdin>"
		info, _ = os.Stdin.Stat()
		text, err = io.ReadAll(os.Stdin)
	} else {
		info, _ = os.Stat(path)
		text, err = loadFile(path)
	}
	if err != nil {
		return source, fileError("read", path, err)
	}
	if out, err := os.Stat(j.output); err == nil && j.output != standardStream && out.Mode().IsRegular() && os.SameFile(info, out) {
		return source, fmt.Errorf("the output %s is also the input; choose another name with -o", j.output)
	}
	return driver.Source{Name: path, Text: unsafe.String(unsafe.SliceData(text), len(text))}, nil
}

// interruptible runs work that has temporary files to remove. Meanwhile a signal ends the context
// and not the process.
func interruptible(work func(context.Context) error) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	err := work(ctx)
	if err != nil && ctx.Err() != nil {
		return errors.New("interrupted")
	}
	return err
}

// writeOutput replaces a regular file all at once, so that a failure leaves the old one. It writes
// through a symbolic link, and straight to a device or a pipe.
func writeOutput(path string, text driver.Text) (err error) {
	old, statErr := os.Stat(path)
	stdout, _ := os.Stdout.Stat()
	switch {
	case path == standardStream || statErr == nil && os.SameFile(old, stdout):
		path = "standard output"
		_, err = text.WriteTo(os.Stdout)
	case statErr == nil && !old.Mode().IsRegular():
		err = writeFile(path, os.O_WRONLY, text)
	case statErr == nil:
		// Renaming would get round the file's own permissions.
		if err = writeFile(path, os.O_WRONLY, nil); err == nil {
			err = replaceFile(followLinks(path), old, text)
		}
	case errors.Is(statErr, fs.ErrNotExist):
		err = replaceFile(followLinks(path), nil, text)
	default:
		err = statErr
	}
	if err != nil {
		return fileError("write", path, err)
	}
	return nil
}

func writeFile(path string, mode int, text driver.Text) error {
	file, err := os.OpenFile(path, mode, 0o666)
	if err != nil {
		return err
	}
	_, err = text.WriteTo(file)
	return errors.Join(err, file.Close())
}

// followLinks returns the file that a path leads to, which need not exist. The caller has checked
// that the links have no cycle.
func followLinks(path string) string {
	for {
		target, err := os.Readlink(path)
		if err != nil {
			return path
		}
		if !filepath.IsAbs(target) {
			folder, _ := filepath.Split(path) // not cleaned: a ".." after a link is not lexical
			target = folder + target
		}
		path = target
	}
}

func replaceFile(path string, old fs.FileInfo, text driver.Text) error {
	return interruptible(func(ctx context.Context) error {
		folder := strings.TrimSuffix(path, filepath.Base(path))
		temporary := fmt.Sprintf("%s.gollc-%x.tmp", folder, rand.Uint64())
		err := writeFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, text)
		if err == nil && old != nil {
			err = os.Chmod(temporary, old.Mode().Perm())
		}
		if err = errors.Join(err, ctx.Err()); err == nil {
			err = os.Rename(temporary, path)
		}
		if err != nil {
			_ = os.Remove(temporary) // the first error is the one to report
		}
		return err
	})
}

// profiled runs work, and writes its CPU profile if there is a path for one.
func profiled(path string, work func() error) error {
	if path == "" {
		return work()
	}
	var profile strings.Builder
	if err := pprof.StartCPUProfile(&profile); err != nil {
		return err
	}
	err := work()
	pprof.StopCPUProfile()
	if err != nil {
		return err
	}
	return writeOutput(path, driver.Text{[]byte(profile.String())})
}
