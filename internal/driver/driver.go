// Package driver runs the compiler over a module: it reads what the functions share, has parallel
// workers take whole functions from text to assembly, and joins their results.
//
// The pipeline is worker.compile. Output, errors, warnings and remarks come in source order and are
// the same for any number of workers. The package prints nothing and touches no global setting.
package driver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/gollc/gollc/internal/backend"
	"github.com/gollc/gollc/internal/backend/shadowstack"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/verify"
	"github.com/gollc/gollc/internal/irparse"
	"github.com/gollc/gollc/internal/opt"
	"github.com/gollc/gollc/internal/rewrite"
	"github.com/gollc/gollc/internal/triple"
)

// Config holds the user's choices.
type Config struct {
	backend.Options
	Triple, Arch  string // as -mtriple and -march; "" leaves the choice to the module
	Jobs          int    // workers; 0 for one on each core
	Parser        irparse.Parser
	SizeLevel     opt.Level // Os or Oz in place of OptLevel, which is then 2; or else O0
	IgnoreOptNone bool
	Rewrites      rewrite.Options
	Inspection
}

// Result is all that a run has to say. After an error it has no Output.
type Result struct {
	Triple triple.Triple
	Output Text
	// Loadable stands in for Output if the code is to run in this process.
	Loadable Loadable
	// NeedsAssembler says that an object was asked for, and only an outside assembler can make it. Either
	// Output is the assembly, or an error says what our own assembler cannot take.
	NeedsAssembler bool
	Warnings       []string
	Remarks        []*Diagnostic
	Counts         map[rewrite.Name]int
	Findings
}

// session is one run over one module.
type session struct {
	Input
	config   Config
	result   Result
	pipeline opt.Pipeline // in the compiler, only its options

	file      *irparse.File
	target    backend.Target
	unit      backend.Unit // nil in `gollc opt`
	functions []function   // by GlobalID
	program   *opt.Program
	cancelled <-chan struct{}
	workers   []*worker
	clock     stopwatch // for the serial stages

	shadowStack *shadowstack.Stack // nil in `gollc opt`
	hasHooks    bool

	warningsLock sync.Mutex
}

func newSession(in Input, config Config) *session {
	s := &session{Input: in, config: config}
	s.config.Warn, s.config.Listing = s.warn, config.showsCode()
	s.config.Rewrites.Stats = config.Rewrites.Stats || len(config.Rewrites.Disabled) > 0 // for gatherCounts
	s.clock.start(config.TimePasses)
	return s
}

// Compile turns a module into assembly. The result is never nil. A fault in the input is a
// [*Diagnostic], and one in gollc an [*InternalError].
func Compile(ctx context.Context, in Input, config Config) (*Result, error) {
	s := newSession(in, config)
	if config.StopAfter != StageRead {
		s.pipeline.Level = cmp.Or(config.SizeLevel, opt.Level(config.OptLevel))
	}
	return s.run(func() error {
		if err := s.open(); err != nil {
			return err
		}
		live, err := s.compileFunctions(ctx)
		if err != nil {
			return err
		}
		return s.output(live)
	})
}

// run does the work. llir keeps no lines, so if it has read a text and there is something to place, the
// work is done again with the native reader.
func (s *session) run(work func() error) (*Result, error) {
	config := s.config
	result, err := s.attempt(work)
	_, isPlaced := errors.AsType[*Diagnostic](err)
	_, isBug := errors.AsType[*InternalError](err)
	if s.file == nil || !s.file.LacksLines || !isPlaced && !isBug && len(result.Remarks) == 0 {
		return result, err
	}
	first, insists := *result, config.Parser == irparse.LLIR
	config.Parser = irparse.Native
	s.config, s.result, s.file, s.functions, s.workers = config, Result{}, nil, nil, nil
	if result, nativeErr := s.attempt(work); nativeErr != nil || err == nil || !insists {
		return result, nativeErr
	}
	return &first, err
}

// attempt does the work, turns its panics into errors, and gathers the workers' records.
func (s *session) attempt(work func() error) (*Result, error) {
	stage := StageModule
	err := protect(work, nil, &stage)
	s.clock.lap(StageModule)
	for i := range s.functions {
		for _, remark := range rewrite.InSourceOrder(s.functions[i].remarks) {
			s.result.Remarks = append(s.result.Remarks, s.diagnose(remark.Pos, Remark, string(remark.Name)+": "+remark.Message()))
		}
	}
	s.gatherCounts()
	s.gatherFindings()
	slices.Sort(s.result.Warnings)
	return &s.result, s.locate(err)
}

func (s *session) warn(message string) {
	s.warningsLock.Lock()
	defer s.warningsLock.Unlock()
	if !slices.Contains(s.result.Warnings, message) {
		s.result.Warnings = append(s.result.Warnings, message)
	}
}

// open reads the module and shows it to its target.
func (s *session) open() (err error) {
	if s.config.Triple != "" || s.config.Arch != "" {
		// A bad flag is not the module's fault, so it is reported with no place.
		if _, err := s.config.ChooseTriple(""); err != nil {
			return err
		}
	}
	var badOption error
	err = s.read(irparse.Options{SkipFacts: s.config.OptLevel == 0, Layout: func(moduleTriple, layout string) (_ string, err error) {
		if s.result.Triple, err = s.config.ChooseTriple(moduleTriple); err != nil {
			return "", err
		}
		if s.config.InProcess {
			s.result.Triple.EmulatedTLS = true // only the system's loader can add to a thread's storage
		}
		if s.target, badOption = newTarget(s.result.Triple, &s.config.Options); badOption != nil {
			return "", badOption
		}
		return s.chooseLayout(layout), nil
	}})
	if badOption != nil {
		return badOption
	}
	if err == nil {
		err = s.config.Checker.Module(s.file.Module)
	}
	if err == nil {
		s.unit, err = s.target.Open(s.file.Module)
	}
	return err
}

// prepareShadowStack adds the globals that roots for a garbage collector need.
func (s *session) prepareShadowStack() {
	var verifier verify.Verifier
	reader := s.file.NewBodyReader()
	personality := "__gcc_personality_v0"
	if s.result.Triple.IsWindows() {
		personality = "__gcc_personality_seh0"
	}
	s.shadowStack = shadowstack.Prepare(s.file.Module, personality, func(g *ir.Global, f *ir.Func) error {
		if err := reader.Read(g, f); err != nil {
			return err
		}
		return verifier.Func(f)
	})
}

// chooseLayout returns the target's data layout, with a warning if the module expects other code.
func (s *session) chooseLayout(stated string) string {
	chosen := s.target.DataLayout(stated)
	if layout, err := ir.ParseLayout(stated); err == nil && (layout.BigEndian || layout.Pointer(0).Bits != 64) {
		s.warn(fmt.Sprintf("the module's data layout has another pointer size or byte order than %s; using %q", s.result.Triple.Text, chosen))
	}
	return chosen
}

// read parses and checks everything but the bodies.
func (s *session) read(options irparse.Options) (err error) {
	options.Parser, options.Warn = s.config.Parser, s.warn
	options.KeepText = options.KeepText || s.config.showsCode()
	if s.file, err = irparse.Open(s.list(), options); err != nil {
		return err
	}
	m := s.file.Module
	if s.config.IgnoreOptNone {
		dropOptNone(m)
	}
	if err := s.config.checkFunctions(m); err != nil {
		return err
	}
	if err := verify.Module(m); err != nil {
		return err
	}
	if !s.pipeline.PrintsIR {
		s.prepareShadowStack()
		s.hasHooks = backend.DeclareHooks(m, s.result.Triple)
	}
	s.functions = make([]function, len(m.Globals))
	s.program = opt.NewProgram(m, s.pipeline.Options)
	return nil
}

// dropOptNone removes optnone, and the noinline that must go with it, from every function.
func dropOptNone(m *ir.Module) {
	dropped := map[*ir.FuncAttrs]*ir.FuncAttrs{}
	for _, g := range m.Globals {
		if g.Function == nil || !g.Attrs.Has(ir.AttrOptNone) {
			continue
		}
		if dropped[g.Attrs] == nil {
			attrs := *g.Attrs
			attrs.Attr &^= ir.AttrOptNone | ir.AttrNoInline
			dropped[g.Attrs] = &attrs
		}
		g.Attrs = dropped[g.Attrs]
	}
}
