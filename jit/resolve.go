package jit

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/gollc/gollc/internal/driver"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc"
	"github.com/gollc/gollc/internal/mc/object"
	"github.com/gollc/gollc/internal/suggest"
)

// This file decides which definition each name stands for.

const (
	threadLocalPrefix = "__emutls_v." // starts the symbol of a thread-local variable's description
	supportPrefix     = "support."
)

//go:embed support.ll
var supportSource string

var supportCode = sync.OnceValues(func() (driver.Loadable, error) {
	return compile(context.Background(), driver.Input{Source: driver.Source{Name: "support.ll", Text: supportSource}}, Options{})
})

// supported returns the address of something in the module's own copy of support.ll.
func (m *Module) supported(name string) (uintptr, error) {
	if m.support == nil {
		code, err := supportCode()
		if err != nil {
			return 0, err
		}
		// An engine of its own keeps the user's definitions out of it.
		support := &Module{engine: &Engine{process: m.engine.process}, name: "support.ll"}
		if err := support.link(code); err != nil {
			return 0, err
		}
		m.support = support
	}
	return m.support.symbols[supportPrefix+name].address, nil
}

// global returns what the IR has for a symbol, or nil for one from assembly or the back end.
func (l *linker) global(name string) *ir.Global {
	name = strings.TrimPrefix(name, threadLocalPrefix)
	return cmp.Or(l.IR.ByName["\x01"+name], l.IR.ByName[name])
}

// errorAt returns an error at the global that has a name, or else about the whole module.
func (l *linker) errorAt(name, format string, args ...any) error {
	if g := l.global(name); g != nil {
		return ir.Errorf(g.Pos, format, args...)
	}
	return l.errorf(format, args...)
}

func (l *linker) errorf(format string, args ...any) error {
	return &driver.Diagnostic{File: l.module.name, Severity: driver.Error, Message: fmt.Sprintf(format, args...)}
}

func (l *linker) isExported(id mc.Symbol) bool {
	switch s := &l.Object.Symbols[id]; {
	case s.Kind == object.Common:
		return true
	case s.Kind == object.Undefined, s.Kind == object.Renamed, s.Attributes&(mc.Global|mc.Weak) == 0:
		return false
	}
	return !strings.HasPrefix(l.Object.Name(id), "DW.ref.") // the unwind tables need this word nearby
}

// define settles whether the module's definition of a symbol is the one that it uses.
func (l *linker) define(id mc.Symbol) error {
	s, name := &l.Object.Symbols[id], strings.Clone(l.Object.Name(id)) // a part would keep the whole source alive
	weak, earlier := s.Attributes&mc.Weak != 0 || s.Kind == object.Common, l.module.engine.newest(name)
	switch {
	case earlier == nil:
	case s.Kind == object.Common && s.Size > earlier.size:
		return l.errorAt(name, "@%s has %d bytes, but an earlier definition has only %d; load the larger first", name, s.Size, earlier.size)
	case weak:
		l.module.symbols[name] = earlier
		return l.useEarlier(id, earlier)
	case earlier.weak:
		return l.errorAt(name, "%s is already bound to its weak or common @%s; load this module before it", earlier.owner.name, name)
	}
	defined := &symbol{size: s.Size, weak: weak, owner: l.module}
	if g := aliasee(l.IR, l.global(name)); g != nil && g.Kind == ir.GlobalFunction {
		defined.signature = signatureOf(l.IR, g)
	} else if g != nil && g.Kind == ir.GlobalVariable && g.TLS == ir.NotThreadLocal {
		defined.variable = g.Type
	}
	l.module.symbols[name], l.targets[id].defines = defined, defined
	return nil
}

// aliasee returns the global that g is another name for, or else g.
func aliasee(m *ir.Module, g *ir.Global) *ir.Global {
	for g != nil && g.Kind == ir.GlobalAlias && m.Consts.Op(g.Init) == ir.OpGlobal {
		g, _ = m.Consts.GlobalRef(g.Init)
	}
	return g
}

func (l *linker) useEarlier(id mc.Symbol, earlier *symbol) error {
	l.targets[id] = target{address: earlier.address, outside: true}
	name := l.Object.Name(id)
	switch g := l.global(name); {
	case earlier.owner != nil:
		if !slices.Contains(l.module.uses, earlier.owner) {
			l.module.uses = append(l.module.uses, earlier.owner)
		}
	case g == nil:
	case g.Kind != ir.GlobalFunction:
		return l.errorAt(name, "@%s is a Go function, so declare it as a function", name)
	default:
		if err := signatureOf(l.IR, g).check(earlier.goType, goIsCalled); err != nil {
			return l.errorAt(name, "Go's %v does not fit @%s: %v", earlier.goType, name, err)
		}
	}
	return nil
}

// resolve finds a symbol that the module uses and does not define.
func (l *linker) resolve(id mc.Symbol) (err error) {
	m, name, t := l.module, l.Object.Name(id), &l.targets[id]
	if earlier := m.engine.newest(name); earlier != nil {
		return l.useEarlier(id, earlier)
	}
	t.outside = true
	switch name {
	case "__dso_handle", "atexit", "at_quick_exit", "pthread_atfork", "__emutls_get_address":
		if m.symbols[supportPrefix+name] == nil { // or else this is the support itself
			t.address, err = m.supported(name)
			return err
		}
	case "__cxa_thread_atexit", "__cxa_thread_atexit_impl":
		m.lingers = true
	}
	if l.resolveSectionBound(t, name) {
		return nil
	}
	plain, isThreadLocal := strings.CutPrefix(name, threadLocalPrefix)
	var home library
	switch home, t.address = m.engine.process.find(m.engine.libraries, plain); {
	case t.address == 0 && (isThreadLocal || l.Object.Symbols[id].Attributes&mc.Weak == 0):
		hint := suggest.Hint(plain, slices.Sorted(maps.Keys(m.engine.symbols)))
		return l.errorAt(name, "@%s is not defined by a module, the host or a shared library%s", plain, cmp.Or(hint, "; load what defines it first"))
	case isThreadLocal: // support.ll reads this
		description := append(binary.LittleEndian.AppendUint64(nil, uint64(home)), make([]byte, 8)...)
		*t = target{place: appendCode(l.tables, wordAlign, mc.Code{Bytes: append(append(description, plain...), 0)})}
	}
	return nil
}

// resolveSectionBound defines __start_NAME and __stop_NAME, as linkers do for a section of that name.
func (l *linker) resolveSectionBound(t *target, name string) bool {
	first, isStart := strings.CutPrefix(name, "__start_")
	last, isStop := strings.CutPrefix(name, "__stop_")
	if !isStart && !isStop {
		return false
	}
	for _, s := range l.sections {
		if isStart && s.Name == first {
			*t = target{place: place{s, 0}}
			return true
		} else if isStop && s.Name == last {
			*t = target{place: place{s, s.Size}}
		}
	}
	return !t.outside
}
