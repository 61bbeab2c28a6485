package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/gollc/gollc/internal/driver"
)

// checkOutput refuses a path that leads to one of the inputs.
func (j *job) checkOutput(path string) error {
	out, err := os.Stat(path)
	isOutput := func(in inputFile) bool { return os.SameFile(in.info, out) }
	if err == nil && path != standardStream && out.Mode().IsRegular() && slices.ContainsFunc(j.inputs, isOutput) {
		return fmt.Errorf("the output %s is also the input; choose another name", path)
	}
	return nil
}

// interruptible runs work that has temporary files to remove. Meanwhile a signal ends the context
// and not the process.
func interruptible(work func(context.Context) error) error {
	// One that the caller has us ignore, as nohup does, stays ignored.
	signals := append(slices.DeleteFunc([]os.Signal{os.Interrupt, syscall.SIGHUP}, signal.Ignored), syscall.SIGTERM, syscall.SIGQUIT)
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	defer stop()
	err := work(ctx)
	if err != nil && ctx.Err() != nil {
		return errors.New("interrupted")
	}
	return err
}

// write replaces a regular file all at once, so that a failure leaves the old one. It writes through
// a symbolic link, and straight to a device, a pipe or a descriptor.
func (j *job) write(path string, text driver.Text) (err error) {
	if err := j.checkOutput(path); err != nil {
		return err
	}
	old, statErr := os.Stat(path)
	stdout, _ := os.Stdout.Stat()
	switch {
	case path == standardStream || statErr == nil && os.SameFile(old, stdout):
		path = "standard output"
		_, err = text.WriteTo(os.Stdout)
	case statErr == nil && isDescriptor(followLinks(path)):
		err = writeDescriptor(followLinks(path), old, text)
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

// isDescriptor reports whether a path names an open file of some process, as /dev/fd/3 does.
func isDescriptor(path string) bool {
	folder, _ := filepath.Split(path)
	folder, _ = filepath.EvalSymlinks(cmp.Or(folder, "."))
	return folder == "/dev/fd" || strings.HasPrefix(folder, "/proc/") && filepath.Base(folder) == "fd"
}

// keptOpen holds the descriptors that have been written, which the collector would otherwise close.
var keptOpen []*os.File

// writeDescriptor writes where an open file of this process has got to, as if it were standard output.
func writeDescriptor(path string, info fs.FileInfo, text driver.Text) error {
	number, err := strconv.Atoi(filepath.Base(path))
	if own, _ := os.Stat("/dev/fd/" + filepath.Base(path)); err != nil || !os.SameFile(own, info) {
		return writeFile(path, os.O_WRONLY|os.O_TRUNC, text)
	}
	file := os.NewFile(uintptr(number), path)
	keptOpen = append(keptOpen, file)
	_, err = text.WriteTo(file)
	return err
}

// followLinks returns the file that a path leads to, which need not exist, or the descriptor on the
// way to it. The caller has checked that the links have no cycle.
func followLinks(path string) string {
	for {
		target, err := os.Readlink(path)
		if err != nil || isDescriptor(path) {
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
