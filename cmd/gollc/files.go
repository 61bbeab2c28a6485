package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"runtime/pprof"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"unsafe"

	"github.com/gollc/gollc/internal/driver"
	"github.com/gollc/gollc/internal/irparse"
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

// inputFile is a file that stays open while it is compiled.
type inputFile struct {
	*os.File
	info fs.FileInfo // when it was opened
}

// process reads the inputs and the library, if there is one, and gives them to the driver. A file that
// is mapped may change or shrink meanwhile. Whatever comes of that, even a fault, is then not to be trusted.
func (j *job) process(library string, work func(driver.Input) (*driver.Result, error)) (result *driver.Result, err error) {
	result = &driver.Result{}
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		for _, in := range j.inputs {
			if now, _ := in.Stat(); in.info.Mode().IsRegular() && now != nil && (now.Size() != in.info.Size() || !now.ModTime().Equal(in.info.ModTime())) {
				_ = recover()
				result, err = &driver.Result{}, fileError("read", in.Name(), errors.New("it changed during the compilation"))
			}
		}
	}()
	if j.in.Name == "" {
		err = j.readInputs(library)
		heapPrepared.Do(func() { prepareHeap(len(j.in.Text)+len(j.in.Library.Text), j.OptLevel > 0) })
	}
	if err != nil {
		return result, err
	}
	return work(j.in)
}

func (j *job) readInputs(library string) error {
	var sources []driver.Source
	for _, path := range append([]string{j.input}, j.others...) {
		source, err := j.readSource(path)
		if err != nil {
			return err
		}
		sources = append(sources, source)
	}
	var err error
	j.in.Source, j.in.Others = sources[0], sources[1:]
	if library != "" {
		j.in.Library, err = j.readSource(library)
	}
	return err
}

func (j *job) readSource(path string) (source driver.Source, err error) {
	in := inputFile{File: os.Stdin}
	if path == standardStream {
		path = "<stdin>"
	} else {
		in.File, err = os.Open(path)
	}
	if err == nil {
		in.info, err = in.Stat()
	}
	if err != nil {
		return source, fileError("read", path, err)
	}
	j.inputs = append(j.inputs, in)
	if err := cmp.Or(j.checkOutput(j.output), j.checkOutput(j.cpuProfile)); err != nil {
		return source, err
	}
	text, err := in.contents()
	if err != nil {
		return source, fileError("read", path, err)
	}
	return driver.Source{Name: path, Text: unsafe.String(unsafe.SliceData(text), len(text))}, nil
}

func (in inputFile) contents() (text []byte, err error) {
	size := in.info.Size()
	switch {
	case size > irparse.MaxSourceSize:
	case in.info.Mode().IsRegular() && size > 0 && in.File != os.Stdin:
		return mapFile(in.File, int(size))
	default:
		text, err = io.ReadAll(io.LimitReader(in, irparse.MaxSourceSize+1))
	}
	if max(size, int64(len(text))) > irparse.MaxSourceSize {
		return nil, errors.New("an input is limited to 2 GiB")
	}
	return text, err
}

// checkOutput refuses a path that leads to one of the inputs.
func (j *job) checkOutput(path string) error {
	out, err := os.Stat(path)
	if err == nil && path != standardStream && out.Mode().IsRegular() && slices.ContainsFunc(j.inputs, func(in inputFile) bool { return os.SameFile(in.info, out) }) {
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

// profiled runs work, and writes its CPU profile if there is a path for one.
func (j *job) profiled(work func() error) error {
	if j.cpuProfile == "" {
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
	return j.write(j.cpuProfile, driver.Text{[]byte(profile.String())})
}
