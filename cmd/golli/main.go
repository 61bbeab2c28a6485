// Golli compiles LLVM IR into memory and runs it, as lli does. See docs/jit.md.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"regexp"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"unsafe"

	"github.com/gollc/gollc"
	"github.com/gollc/gollc/internal/driver"
	"github.com/gollc/gollc/jit"
)

const help = `golli runs a program in LLVM IR, text or bitcode, and exits with its status.

Usage: golli [flags] [file.ll [arguments]]      with no file, or -, it reads standard input

  -O0 -O1 -O2 -O3          default -O2; -O0 compiles soonest, and the rest are alike
  -mcpu=CPU|native         -mattr=+FEATURE,-FEATURE
  -extra-module=FILE       more IR to link with it; may be repeated
  -dlopen=LIBRARY          a shared library to link with it; may be repeated
  -fake-argv0=NAME         what the program sees as its name
  -j N                     functions to compile at once; default: all cores
  -version
`

// A C program expects the first thread, with the stack that can grow and the signals that are sent to the process.
func init() { runtime.LockOSThread() }

func main() {
	err := run(os.Args[1:])
	if err == nil {
		return
	}
	if _, placed := errors.AsType[*gollc.Error](err); !placed {
		err = fmt.Errorf("golli: error: %w", err)
	}
	fmt.Fprintln(os.Stderr, err)
	os.Exit(1)
}

// request is what the command line asks for.
type request struct {
	jit.Options
	extra        []string
	features     []string
	name         string
	wantsVersion bool
}

func (r *request) flags() *flag.FlagSet {
	flags := flag.NewFlagSet("golli", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	for level := range 4 {
		flags.BoolFunc(fmt.Sprint("O", level), "", func(string) error { r.Unoptimized = level == 0; return nil })
	}
	appendTo := func(list *[]string) func(string) error {
		return func(value string) error { *list = append(*list, value); return nil }
	}
	flags.Func("extra-module", "", appendTo(&r.extra))
	flags.Func("dlopen", "", appendTo(&r.Libraries))
	flags.Func("load", "", appendTo(&r.Libraries))
	flags.String("jit-kind", "", "") // lli's choice of compiler
	flags.StringVar(&r.CPU, "mcpu", "", "")
	flags.Func("mattr", "", appendTo(&r.features))
	flags.StringVar(&r.name, "fake-argv0", "", "")
	flags.IntVar(&r.Jobs, "j", 0, "")
	flags.BoolVar(&r.wantsVersion, "version", false, "")
	return flags
}

var attachedJobs = regexp.MustCompile(`^--?j(\d+)$`)

// detachJobs respells -j4 as -j=4 among golli's own flags. What follows them is the program's.
func detachJobs(flags *flag.FlagSet, args []string) []string {
	args = slices.Clone(args)
	for i := 0; i < len(args) && strings.HasPrefix(args[i], "-") && strings.Trim(args[i], "-") != ""; i++ {
		args[i] = attachedJobs.ReplaceAllString(args[i], "-j=$1")
		if f := flags.Lookup(strings.TrimLeft(args[i], "-")); f != nil {
			if valueName, _ := flag.UnquoteUsage(f); valueName != "" {
				i++
			}
		}
	}
	return args
}

// run returns only if the program is not to start, or cannot.
func run(args []string) error {
	var r request
	flags := r.flags()
	switch err := flags.Parse(detachJobs(flags, args)); {
	case errors.Is(err, flag.ErrHelp):
		_, err = fmt.Print(help)
		return err
	case err != nil:
		return fmt.Errorf("%w; golli -help lists the flags", err)
	case r.wantsVersion:
		_, err = fmt.Print(driver.Version("golli"))
		return err
	}
	if args = flags.Args(); len(args) == 0 {
		args = []string{"-"}
	}
	program, err := r.load(append(args[:1:1], r.extra...))
	if err != nil {
		return err
	}
	if r.name != "" {
		args[0] = r.name
	}
	return program.Exec(args)
}

func (r *request) load(paths []string) (*jit.Module, error) {
	r.Features = strings.Join(r.features, ",")
	r.Warn = func(message string) { fmt.Fprintln(os.Stderr, "golli: warning:", message) }
	engine, err := jit.New(r.Options)
	if err != nil {
		return nil, err
	}
	// Workers reuse their memory, so collecting a small heap would free little.
	debug.SetGCPercent(400)
	sources := make([]gollc.Source, len(paths))
	for i, path := range paths {
		if sources[i], err = read(path); err != nil {
			return nil, err
		}
	}
	return engine.Load(context.Background(), sources[0].Filename, sources[0].IR, sources[1:]...)
}

func read(path string) (_ gollc.Source, err error) {
	var text []byte
	if path == "-" {
		path = "<stdin>"
		text, err = io.ReadAll(os.Stdin)
	} else {
		text, err = os.ReadFile(path)
	}
	return gollc.Source{Filename: path, IR: unsafe.String(unsafe.SliceData(text), len(text))}, err // nothing else holds text
}
