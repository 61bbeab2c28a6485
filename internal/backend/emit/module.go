// Package emit describes a CPU target's module to an [mc.Stream]: sections, symbols, data, the
// skeleton of each function, and unwind, exception and line tables. It does so once, for text and
// objects, in each format.
//
// A [Module] is shared by the workers and writes what comes before and after the functions. Each
// worker has a [Printer], which walks a function and calls a [Target] for its instructions.
//
// Invariants:
//   - A function's piece depends on no other function's: it names its own section, and its labels
//     hold its own number. So functions can be written in any order.
//   - Text from the input is quoted or refused, and never becomes a directive. Only module and
//     inline assembly is read as assembly.
package emit

import (
	"sync"
	"sync/atomic"

	"github.com/gollc/gollc/internal/backend/debuginfo"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc"
	"github.com/gollc/gollc/internal/mc/assemble"
	"github.com/gollc/gollc/internal/triple"
)

// CodeModel says how far code and data may spread.
type CodeModel uint8

// The code models. In the small one, all lies within reach of the program counter. In the medium one
// only code and small variables do, and in the large one nothing.
const (
	SmallModel CodeModel = iota
	MediumModel
	LargeModel
)

// Options are the user's choices that bear on the output.
type Options struct {
	Static           bool // the code need not be position-independent
	Shared           bool // position independence was asked for by name, as for a shared library
	CodeModel        CodeModel
	FunctionSections bool
	DataSections     bool
	IntelSyntax      bool
	Terse            bool // no comments

	Object              bool // the output is [Module.Object], and not text
	InProcess           bool // it is [Module.Loadable], which may lie far from every other module
	Listing             bool // text is wanted too, for people to read
	AddressSignificance bool // an ELF object says which addresses the program may compare

	Warn func(message string) // may be nil
}

// CPU is what a module needs of its target.
type CPU struct {
	Set   mc.InstructionSet
	Intel mc.InstructionSet // the same in Intel's syntax, on x86-64
	// Assembler returns a reader of module assembly, which has the features of the command line.
	Assembler func() assemble.CPU
}

// Module is an IR module being written. Its methods are safe for concurrent use.
type Module struct {
	IR     *ir.Module
	Triple triple.Triple
	Options

	cpu               CPU
	table             *mc.Table
	elf, machO, coff  bool
	executable        bool              // the code will not be part of a shared library
	runtimeGOT        bool              // the runtime library is called without a PLT
	largeData         uint64            // the size of the largest variable that the medium model keeps near
	debug             *debuginfo.Module // nil without debug information
	live              []bool            // by GlobalID, once the functions are done
	globals           []globalInfo
	functions         uint32        // how many are defined; the header, footer and debug information take the next numbers
	stubbed           []atomic.Bool // by GlobalID: exception tables, or code on COFF, need a word that holds its address
	guardStubbed      atomic.Bool   // likewise for MinGWGuard
	veneered          []atomic.Bool // likewise: data needs a local function that jumps to it
	encoded           []encoded     // by GlobalID
	hasAssembly       atomic.Bool
	moduleDefinitions func() *assemble.Parser
	named             map[string]mc.Section // the sections that globals ask for by name
}

// NewModule settles the symbol and section of every global. Its error is an *ir.Error.
// A target's Unit can embed the result, which has its Header and Footer.
func NewModule(module *ir.Module, t triple.Triple, options Options, cpu CPU) (*Module, error) {
	options.IntelSyntax = options.IntelSyntax && t.Arch == triple.X86_64
	options.Static = options.Static && t.OS == triple.ELF
	options.Shared = options.Shared || module.Flag("PIC Level").Int != 0
	m := &Module{
		IR: module, Triple: t, Options: options,
		cpu:        cpu,
		table:      mc.NewTable(mc.DialectOf(t), len(module.Globals)),
		elf:        t.OS == triple.ELF,
		machO:      t.IsDarwin(),
		coff:       t.IsWindows(),
		executable: options.Static || module.Flag("PIE Level").Int != 0,
		runtimeGOT: module.Flag("RtLibUseGOT").Int != 0,
		debug:      debuginfo.NewModule(module),
		globals:    make([]globalInfo, len(module.Globals)),
		stubbed:    make([]atomic.Bool, len(module.Globals)),
		veneered:   make([]atomic.Bool, len(module.Globals)),
		named:      map[string]mc.Section{},
	}
	m.table.RarelySpelt = options.Object
	m.moduleDefinitions = sync.OnceValue(m.readDefinitions)
	if options.Object {
		m.encoded = make([]encoded, len(module.Globals))
	}
	if err := m.readFlags(); err != nil {
		return nil, err
	}
	for _, g := range module.Globals {
		if err := m.nameGlobal(g); err != nil {
			return nil, err
		}
		if err := m.checkSection(g); err != nil {
			return nil, err
		}
	}
	for _, entry := range m.listed("llvm.used") {
		if g := m.globalOf(entry); g != nil {
			m.globals[g.ID].retained = true
		}
	}
	return m, nil
}

// readFlags takes the code model from the module's flags, and refuses those that ask for code which
// no target makes. A flag has no position, so the error is at the first global that it affects.
func (m *Module) readFlags() error {
	const kernel, medium, large, stackAlign, usualLargeData = 2, 3, 4, 16, 1 << 16
	model, align := m.IR.Flag("Code Model").Int, m.IR.Flag("override-stack-alignment").Int
	if m.CodeModel == SmallModel && (model == medium || model == large) {
		m.CodeModel = MediumModel + CodeModel(model-medium)
	}
	if m.InProcess {
		m.CodeModel = min(m.CodeModel, MediumModel) // the loader keeps code and the GOT together
	}
	if threshold := m.IR.Flag("Large Data Threshold"); threshold.Kind == ir.MDInt {
		m.largeData = uint64(threshold.Int)
	} else if m.CodeModel == MediumModel {
		m.largeData = usualLargeData
	}
	switch {
	case len(m.IR.Globals) == 0:
	case model == kernel:
		return ir.Errorf(m.IR.Globals[0].Pos, `the module flag "Code Model" asks for the kernel model; use small, medium or large`)
	case align != 0 && align != stackAlign:
		return ir.Errorf(m.IR.Globals[0].Pos, `the module flag "override-stack-alignment" is not supported; the stack is aligned to 16 bytes`)
	}
	if m.coff {
		m.CodeModel = SmallModel // an image is smaller than 2 GiB
		return m.readWindowsFlags()
	}
	return nil
}

// listed returns the members of one of the arrays that have a meaning to the compiler.
func (m *Module) listed(name string) []ir.Value {
	if g := m.IR.ByName[name]; g != nil && g.Kind == ir.GlobalVariable && m.IR.Consts.Op(g.Init) == ir.OpAggregate {
		return m.IR.Consts.Args(g.Init)
	}
	return nil
}

// globalOf returns the global that a constant names, under any casts, or nil.
func (m *Module) globalOf(v ir.Value) *ir.Global {
	for consts := &m.IR.Consts; ; v = consts.Arg(v, 0) {
		switch consts.Op(v) {
		case ir.OpGlobal:
			g, _ := consts.GlobalRef(v)
			return g
		case ir.OpBitcast, ir.OpAddrSpaceCast, ir.OpGEP, ir.OpNoCFI, ir.OpDSOLocalEquivalent:
		default:
			return nil
		}
	}
}
