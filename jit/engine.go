// Package jit compiles LLVM IR into this process's memory, and calls it as typed Go functions.
//
// An [Engine] holds a growing set of symbols. Each [Module] that it loads sees those of the earlier
// ones, the Go functions given to [Engine.Define], and shared libraries, the C library among them.
// [Func] and [Var] reach what a module defines. Everything is safe for concurrent use.
//
// It needs neither cgo nor LLVM, and runs on Linux with glibc, on x86-64 and AArch64. Elsewhere it
// builds, and [New] returns an error that matches [errors.ErrUnsupported].
//
// Loaded code is native code with the rights of the process, as with cgo: a fault in it ends the process,
// and it must not keep a pointer to Go's memory once the call has returned.
package jit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"

	llvm "github.com/llir/llvm/ir"

	"github.com/gollc/gollc"
	"github.com/gollc/gollc/internal/backend"
	"github.com/gollc/gollc/internal/driver"
	"github.com/gollc/gollc/internal/triple"
)

// Options say how an engine compiles and what its modules link with. The zero value gives optimised code.
type Options struct {
	// Libraries names shared libraries as dlopen takes them, such as "libz.so.1" or "./plugin.so". They are
	// searched in order, before the system's C, maths and C++ libraries, and stay open until the process ends.
	Libraries []string
	// CPU and Features are as in [gollc.Options]. On x86-64, CPU may be "native".
	CPU, Features string
	// Unoptimized asks for the quickest compilation, as -O0 does.
	Unoptimized bool
	// Jobs is the most functions to compile at once, or 0 for as many as there are cores.
	Jobs int
	// Warn, if set, is called with each warning before the load returns.
	Warn func(message string)
}

// ErrClosed is the error for a use of an engine or a module after its Close.
var ErrClosed = errors.New("jit: the engine or module is closed")

// Engine loads modules and links them with one another. Engines share only the process's libraries.
type Engine struct {
	options   Options
	process   *process
	libraries []library

	// No loaded code runs while the lock is held, so a Go function that it calls may use the engine.
	lock      sync.Mutex
	symbols   map[string][]*symbol // the newest definition of each name is last, and hides the rest
	modules   []*Module            // in the order of loading
	callbacks []*callback
	lingers   bool // some module's code outlives its Close
	closed    bool
}

// New returns an engine that has no modules yet.
func New(options Options) (*Engine, error) {
	p, err := thisProcess()
	if err != nil {
		return nil, err
	}
	e := &Engine{options: options, process: p, symbols: map[string][]*symbol{}}
	for _, name := range options.Libraries {
		opened, err := openLibrary(name)
		if err != nil {
			return nil, fmt.Errorf("jit: %w", err)
		}
		e.libraries = append(e.libraries, opened)
	}
	return e, nil
}

// Define lets later modules call a Go function by a name. Its types are those that [Func] takes, but for
// slices and a string result. A module whose declaration does not fit them fails to load.
//
// The process can have about 2,000 such functions at once. [Engine.Close] frees their places for others of the same types.
func (e *Engine) Define(name string, function any) error {
	value := reflect.ValueOf(function)
	if value.Kind() != reflect.Func || value.IsNil() {
		return fmt.Errorf("jit: the definition of @%s must be a function that is not nil; got %T", name, function)
	}
	e.lock.Lock()
	defer e.lock.Unlock()
	if e.closed {
		return ErrClosed
	}
	c, err := newCallback(value)
	if err != nil {
		return fmt.Errorf("jit: cannot define @%s as a %T: %w", name, function, err)
	}
	e.callbacks = append(e.callbacks, c)
	e.symbols[name] = append(e.symbols[name], &symbol{address: c.address, goType: value.Type()})
	return nil
}

// Load compiles a module in the IR of LLVM 14 to 22, as text or bitcode, links it, and runs its
// constructors. filename names it in errors. More sources are first linked into it, as by llvm-link.
//
// A definition hides an earlier one of its name from later modules, unless it is weak or common: then the
// earlier one is used. If Load fails, nothing has run and the engine is unchanged. The error is a
// [*gollc.Error] if it has a place in the input, as an undefined symbol has.
func (e *Engine) Load(ctx context.Context, filename, source string, more ...gollc.Source) (*Module, error) {
	in := driver.Input{Source: driver.Source{Name: filename, Text: source}}
	for _, other := range more {
		in.Link(other.Filename, other.IR)
	}
	return e.load(ctx, in)
}

// LoadModule is like [Engine.Load] for a module built with llir, which it does not change.
// Errors name it by its SourceFilename.
func (e *Engine) LoadModule(ctx context.Context, module *llvm.Module) (*Module, error) {
	if module == nil {
		return nil, errors.New("jit: the module is nil")
	}
	return e.load(ctx, driver.Input{Source: driver.Source{Name: module.SourceFilename}, Module: module})
}

func (e *Engine) load(ctx context.Context, in driver.Input) (*Module, error) {
	in.Name = cmp.Or(in.Name, driver.Unnamed)
	code, err := compile(ctx, in, e.options)
	if err != nil {
		return nil, public(err)
	}
	m := &Module{engine: e, name: in.Name}
	m.calls.Add(1) // nothing may close it before its constructors are done
	defer m.calls.Add(-1)
	if err := e.add(m, code); err != nil {
		return nil, public(code.Locate(err))
	}
	m.start()
	return m, nil
}

func compile(ctx context.Context, in driver.Input, options Options) (driver.Loadable, error) {
	config := driver.Config{Jobs: max(options.Jobs, 0), Options: backend.Options{
		OptLevel: 2, CPU: options.CPU, Features: options.Features + thisCPU.features, Object: true, InProcess: true,
	}}
	if options.Unoptimized {
		config.OptLevel = 0
	}
	result, err := driver.Compile(ctx, in, config)
	if t := result.Triple; t.Arch != "" && (t.Arch != thisCPU.arch || t.OS != triple.ELF) {
		message := fmt.Sprintf("the module is for %s and cannot run here; have the front end make it for %s", t.Text, triple.Host())
		return driver.Loadable{}, &gollc.Error{Filename: in.Name, Message: message}
	}
	if options.Warn != nil {
		for _, warning := range result.Warnings {
			options.Warn(warning)
		}
	}
	return result.Loadable, err
}

// public gives an error the type that callers know.
func public(err error) error {
	if d, ok := errors.AsType[*driver.Diagnostic](err); ok {
		return &gollc.Error{Filename: d.File, Line: d.Line, Column: d.Column, Message: d.Message}
	}
	return err
}

// add links a module, and makes its symbols known.
func (e *Engine) add(m *Module, code driver.Loadable) error {
	e.lock.Lock()
	defer e.lock.Unlock()
	if e.closed {
		return ErrClosed
	}
	if err := m.link(code); err != nil {
		return errors.Join(err, m.unmap())
	}
	for name, s := range m.symbols {
		if s.owner == m {
			e.symbols[name] = append(e.symbols[name], s)
		}
	}
	for _, used := range m.uses {
		used.users++
	}
	if m.lingers {
		e.lingers = true
		for _, earlier := range e.modules { // any of them may be reached from it
			earlier.lingers = true
		}
	}
	e.modules = append(e.modules, m)
	return nil
}

// newest returns the definition that a new module sees, or nil.
func (e *Engine) newest(name string) *symbol {
	if list := e.symbols[name]; len(list) > 0 {
		return list[len(list)-1]
	}
	return nil
}

// Close closes the modules, the newest first. It stops with an error at one that is running, and may be
// called again later.
func (e *Engine) Close() error {
	e.lock.Lock()
	e.closed = true
	modules := slices.Clone(e.modules)
	e.lock.Unlock()
	for _, m := range slices.Backward(modules) {
		if err := m.Close(); err != nil {
			return err
		}
	}
	e.lock.Lock()
	defer e.lock.Unlock()
	if len(e.modules) > 0 { // another call is in its destructors
		return e.modules[0].runningError()
	}
	if !e.lingers {
		for _, c := range e.callbacks {
			c.release()
		}
	}
	e.callbacks, e.symbols = nil, nil
	return nil
}
