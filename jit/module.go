package jit

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"sync/atomic"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/suggest"
)

// Module is code and data that an [Engine] has loaded.
type Module struct {
	engine  *Engine
	name    string
	symbols map[string]*symbol // what it exports; fixed once it is linked
	image   image
	support *Module      // its own copy of support.ll, if it needs one
	calls   atomic.Int64 // from Go, in progress; negative once Close has begun

	// The engine's lock guards the rest.
	uses    []*Module
	users   int
	lingers bool // a thread may call into it when it ends, so its memory must stay
}

// symbol is a definition that modules can link with.
type symbol struct {
	address uintptr
	size    uint64
	weak    bool // or common

	owner     *Module      // nil for a Go function
	goType    reflect.Type // of a Go function
	signature *signature   // of a function that the IR defines
	variable  ir.Type      // of a variable that it defines; else void
}

// Func returns a function of the module as a Go function of type F, or an error if F does not fit it:
//
//	i1                  bool
//	i8, i16, i32, i64   an integer of that size; signed for signext, and unsigned for zeroext
//	float, double       float32, float64
//	ptr                 *T, unsafe.Pointer, uintptr, string, or as a parameter []T
//
// A string is a C string, which is copied. The function must be visible outside its module and have the C
// convention. To call the result after the module's Close is a panic.
func Func[F any](m *Module, name string) (F, error) {
	var function F
	s, err := m.lookup(name)
	if err != nil {
		return function, err
	}
	goType := reflect.TypeFor[F]()
	if s.signature == nil {
		return function, fmt.Errorf("jit: @%s is not a function that IR defines", name)
	}
	if err := s.signature.check(goType, goCalls); err != nil {
		return function, fmt.Errorf("jit: %v does not fit @%s: %w", goType, name, err)
	}
	call := caller(goType, s.address)
	return reflect.MakeFunc(goType, func(args []reflect.Value) []reflect.Value {
		defer m.calls.Add(-1)
		if m.calls.Add(1) < 0 {
			panic(fmt.Errorf("%w: a call of @%s", ErrClosed, name))
		}
		return call(args)
	}).Interface().(F), nil
}

// Var returns the address of a variable of the module, which is valid until the module's Close. T must
// have the variable's size, and fit it as in [Func] if it is a number or a pointer. A constant must not be written.
func Var[T any](m *Module, name string) (*T, error) {
	s, err := m.lookup(name)
	if err != nil {
		return nil, err
	}
	goType, value := reflect.TypeFor[T](), scalar{Type: s.variable}
	switch {
	case s.variable == ir.Void:
		return nil, fmt.Errorf("jit: @%s is not a variable that IR defines", name)
	case value.goTypes() != "" && !value.fits(goType):
		return nil, fmt.Errorf("jit: %v does not fit @%s, which is %v; use %s", goType, name, value, value.goTypes())
	case uint64(goType.Size()) != s.size:
		return nil, fmt.Errorf("jit: %v has %d bytes, and @%s has %d", goType, goType.Size(), name, s.size)
	}
	return pointerTo[T](s.address), nil
}

func (m *Module) lookup(name string) (*symbol, error) {
	switch s := m.symbols[name]; {
	case m.calls.Load() < 0:
		return nil, ErrClosed
	case s != nil:
		return s, nil
	case m.symbols[threadLocalPrefix+name] != nil:
		return nil, fmt.Errorf("jit: @%s is thread-local; reach it through a function", name)
	}
	return nil, fmt.Errorf("jit: %s exports no @%s%s", m.name, name, suggest.Hint(name, slices.Sorted(maps.Keys(m.symbols))))
}

// start runs the constructors. The destructors join what the code gives to atexit, so that they run at
// Close or at C's exit, whichever comes first.
func (m *Module) start() {
	p := m.engine.process
	for _, destructor := range m.image.destructors {
		p.atExit(destructor, 0, m.handle())
	}
	for _, constructor := range m.image.constructors {
		call(constructor)
	}
}

// handle returns the address by which the C library knows the module.
func (m *Module) handle() uintptr { return m.support.symbols[supportPrefix+"__dso_handle"].address }

// Close runs the module's destructors and what it gave to atexit, flushes C's standard output, and frees
// the memory. Definitions that the module hid are seen again.
//
// It fails, and changes nothing, while a call from Go is in the module or an open module is linked with it.
// It cannot know of threads that the code has started, or of addresses that it has handed out.
func (m *Module) Close() error {
	if wasOpen, err := m.withdraw(); !wasOpen || err != nil {
		return err
	}
	e := m.engine
	if m.support != nil {
		e.process.finalize(m.handle())
	}
	e.process.flush(*e.process.stdout)

	e.lock.Lock()
	defer e.lock.Unlock()
	for _, used := range m.uses {
		used.users--
	}
	e.modules = slices.DeleteFunc(e.modules, func(other *Module) bool { return other == m })
	if m.lingers {
		return nil
	}
	return m.unmap()
}

// withdraw ends all calls of the module and links to it from now on.
func (m *Module) withdraw() (wasOpen bool, err error) {
	e := m.engine
	e.lock.Lock()
	defer e.lock.Unlock()
	switch {
	case m.calls.Load() < 0:
		return false, nil
	case m.users > 0:
		user := e.modules[slices.IndexFunc(e.modules, func(other *Module) bool { return slices.Contains(other.uses, m) })]
		return true, fmt.Errorf("jit: %s is linked with %s; close it first", user.name, m.name)
	case !m.calls.CompareAndSwap(0, math.MinInt64/2):
		return true, m.runningError()
	}
	for name := range m.symbols {
		if e.symbols[name] = slices.DeleteFunc(e.symbols[name], func(s *symbol) bool { return s.owner == m }); len(e.symbols[name]) == 0 {
			delete(e.symbols, name)
		}
	}
	return true, nil
}

func (m *Module) runningError() error {
	return fmt.Errorf("jit: %s is running; close it once the call has returned", m.name)
}

func (m *Module) unmap() error {
	err := m.image.free(m.engine.process)
	if m.support != nil {
		err = errors.Join(err, m.support.unmap())
	}
	return err
}

// Exec hands the process to the module's main, much as [syscall.Exec] does to a file. args starts with the
// program's name. Signals get their default actions, and main's result goes to C's exit.
// Exec returns only if there is no main that it can call.
func (m *Module) Exec(args []string) error {
	main, err := m.lookup("main")
	if err != nil {
		return err
	}
	if main.signature == nil || !main.signature.suitsMain() {
		return errors.New("jit: @main must be a function that returns an integer or void, and takes at most (i32, ptr, ptr)")
	}
	defer m.calls.Add(-1)
	if m.calls.Add(1) < 0 {
		return ErrClosed
	}
	m.engine.lock.Lock()
	address, err := m.supported("run")
	m.engine.lock.Unlock()
	if err != nil {
		return err
	}
	p := m.engine.process
	argv := make([]uintptr, len(args)+1)
	for i, arg := range args {
		argv[i] = p.copyString(arg)
	}
	var run func(main uintptr, argc int32, argv []uintptr, statusMask uint32)
	bind(&run, address)
	p.restoreSignals()
	run(main.address, int32(len(args)), argv, uint32(main.signature.result.Mask()))
	panic("jit: exit returned")
}
