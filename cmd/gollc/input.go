package main

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"runtime/debug"
	"unsafe"

	"github.com/gollc/gollc/internal/driver"
	"github.com/gollc/gollc/internal/irparse"
)

// inputFile is a file that stays open while it is compiled.
type inputFile struct {
	*os.File
	info fs.FileInfo // when it was opened
}

func (in inputFile) hasChanged() bool {
	now, err := in.Stat()
	return err == nil && in.info.Mode().IsRegular() && (now.Size() != in.info.Size() || !now.ModTime().Equal(in.info.ModTime()))
}

// process reads the inputs and the library, if there is one, and gives them to the driver. A file that
// is mapped may change or shrink meanwhile. Whatever comes of that, even a fault, is then not to be trusted.
func (j *job) process(library string, work func(driver.Input) (*driver.Result, error)) (result *driver.Result, err error) {
	result = &driver.Result{}
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		for _, in := range j.inputs {
			if in.hasChanged() {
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
