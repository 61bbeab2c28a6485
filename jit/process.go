package jit

import (
	"fmt"
	"strings"
	"sync"
)

// library is a handle from dlopen.
type library uintptr

// wholeProcess is RTLD_DEFAULT: the program and the libraries that it started with, the C library among them.
const wholeProcess library = 0

// process is what all engines share: the system's libraries, and the routines there that loading needs.
type process struct {
	// system is searched after the user's libraries. Each is opened only when those before it lack a symbol.
	system []func() (library, error)

	atExit                           func(function, argument, handle uintptr) int32
	finalize                         func(handle uintptr)
	registerFrames, deregisterFrames func(table uintptr)
	clearCache                       func(start, end uintptr) // so that the processor fetches the new instructions
	flush                            func(file uintptr) int32
	copyString                       func(string) uintptr
	signalAction                     func(signal int32, wanted, old *signalAction) int32
	stdout                           *uintptr

	goHandler uintptr // the Go runtime's handler of signals
}

// signalAction is C's struct sigaction. The zero value is the default action.
type signalAction struct {
	handler uintptr
	_       [18]uint64
}

const (
	signalSegfault = 11
	signalUrgent   = 23 // Go preempts with it, and its default is to be ignored
	lastSignal     = 64
)

var thisProcess = sync.OnceValues(func() (*process, error) {
	const compilerRuntime = "libgcc_s.so.1"
	if _, err := openLibrary(compilerRuntime); err != nil {
		return nil, fmt.Errorf("jit: %w", err)
	}
	p := &process{system: []func() (library, error){func() (library, error) { return wholeProcess, nil }}}
	for _, name := range [...]string{"libm.so.6", compilerRuntime, "libstdc++.so.6", "libatomic.so.1"} {
		p.system = append(p.system, sync.OnceValues(func() (library, error) { return openLibrary(name) }))
	}
	for name, function := range map[string]any{
		"__cxa_atexit": &p.atExit, "__cxa_finalize": &p.finalize, "fflush": &p.flush, "strdup": &p.copyString, "sigaction": &p.signalAction,
		"__register_frame": &p.registerFrames, "__deregister_frame": &p.deregisterFrames, "__clear_cache": &p.clearCache,
	} {
		_, address := p.find(nil, name)
		if address == 0 {
			return nil, fmt.Errorf("jit: the system's libraries have no %s; it needs glibc and libgcc", name)
		}
		bind(function, address)
	}
	p.stdout = pointerTo[uintptr](wholeProcess.lookup("stdout"))
	p.goHandler = p.handlerOf(signalSegfault)
	return p, nil
})

// find returns the first library that has a symbol, and its address there, or else 0.
func (p *process) find(first []library, name string) (library, uintptr) {
	if strings.Contains(name, "\x00") {
		return 0, 0
	}
	for _, candidate := range first {
		if address := candidate.lookup(name); address != 0 {
			return candidate, address
		}
	}
	for _, open := range p.system {
		if candidate, err := open(); err == nil {
			if address := candidate.lookup(name); address != 0 {
				return candidate, address
			}
		}
	}
	return 0, 0
}

func (p *process) handlerOf(signal int32) uintptr {
	var action signalAction
	p.signalAction(signal, nil, &action)
	return action.handler
}

// restoreSignals takes away the Go runtime's handlers, and leaves any that a constructor has set.
func (p *process) restoreSignals() {
	for signal := int32(1); signal <= lastSignal; signal++ {
		if signal != signalUrgent && p.handlerOf(signal) == p.goHandler {
			p.signalAction(signal, &signalAction{}, nil)
		}
	}
}
