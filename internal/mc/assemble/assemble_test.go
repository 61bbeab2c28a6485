package assemble_test

import (
	"errors"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/gollc/gollc/internal/mc"
	"github.com/gollc/gollc/internal/mc/assemble"
	"github.com/gollc/gollc/internal/mc/object"
	"github.com/gollc/gollc/internal/mc/text"
	"github.com/gollc/gollc/internal/triple"
)

// Package objtest compares what good assembly gives with LLVM's. These tests are of the rest.

type noInstructions struct{}

func (noInstructions) Instruction(p *assemble.Parser, _ string) { p.Errorf("unknown instruction") }
func (noInstructions) Directive(*assemble.Parser, string) bool  { return false }

func newScope(os triple.OS) *mc.Scope {
	return &mc.Scope{Table: mc.NewTable(mc.DialectOf(triple.Triple{Arch: triple.X86_64, OS: os}), 0)}
}

func run(scope *mc.Scope, out mc.Stream, source string) error {
	p := assemble.Parser{Out: out, Scope: scope}
	out.Enter(scope.Format.Text())
	p.Begin(scope.Format.Text())
	if err := p.Assemble(source, noInstructions{}); err != nil {
		return err
	}
	return p.End()
}

func TestErrors(t *testing.T) {
	for _, c := range []struct {
		source  string
		line    int
		message string
	}{
		{".byte 1\r\n\r\n.byte 1 2", 3, "expected the end of the statement, found '2'"},
		{"/* two\nlines */\n.long 1/0", 3, "division by zero"},
		{".long a+b", 1, "the linker cannot compute this"},
		{".long a@nonsense", 1, "unknown kind of relocation"},
		{".long 99999999999999999999", 1, "not an integer"},
		{".long " + strings.Repeat("(", 100000), 1, "limited to 200 levels"},
		{`.ascii "open`, 1, "expected a string"},
		{`.ascii "\q"`, 1, "unknown escape"},
		{"a:\na:", 2, "already defined"},
		{".long 1b", 1, "no label 1 before"},
		{".long 1f", 1, "no label 1 after"},
		{".skip later\nlater = 1", 1, "expected a number"},
		{".balign 3", 1, "power of two"},
		{".popsection", 1, "no .pushsection"},
		{".section __DATA,__data", 1, "names a Mach-O section"},
		{`.section a,"q"`, 1, "unknown section flags"},
		{".cfi_def_cfa_offset 8", 1, "must follow a .cfi_startproc"},
		{".if 1", 1, "no .endif"},
		{".endif", 1, "no .if before"},
		{"\n.macro m\n.byte 1", 2, "no .endm"},
		{".macro m a\n.byte \\a\n.endm\nm 1\nm 300", 5, "does not fit"},
		{".macro m a:req\n.endm\nm", 3, "needs a value"},
		{".macro m\nm\n.endm\nm", 4, "limited to 100 levels"},
		{".rept 60000000\n.rept 60000000\n.byte 0\n.endr\n.endr", 1, "limited to 64 MiB"},
		{".fill 4000000000, 8, 1", 1, "limited to 64 MiB"},
	} {
		scope := newScope(triple.ELF)
		err := run(scope, object.NewStream(scope.Table, nil), c.source)
		if fault, ok := errors.AsType[*assemble.Error](err); !ok || fault.Line != c.line || !strings.Contains(fault.Message, c.message) {
			t.Errorf("%.40q gave %#v; want %q in line %d", c.source, err, c.message, c.line)
		}
	}
}

// Whatever the words, the result is an error or some output, and never a panic.
func TestRandomStatements(t *testing.T) {
	directives := strings.Fields(`.byte .quad .octa .double .ascii .uleb128 .skip .fill .org .align .section .pushsection .previous
		.set .type .size .comm .lcomm .symver .globl .zerofill .tbss .file .loc .cfi_startproc .cfi_offset .cfi_escape .cfi_lsda
		.if .ifc .ifdef .elseif .else .endif .macro .endm .exitm .purgem .rept .irp .irpc .endr .build_version a b a: 1: a=`)
	words := strings.Fields(`a b . , , , 0 1 2 -1 1b 1f 0x "a" "" " ' '\ \a \@ \() $0 $ ( ) + - << / @ @PLT : = unique "aMG" /* */ # ;`)
	r := rand.New(rand.NewPCG(1, 2))
	for i := range 30000 {
		var source strings.Builder
		for range 1 + r.IntN(4) {
			source.WriteString(directives[r.IntN(len(directives))])
			for range r.IntN(5) {
				source.WriteString(" "[:min(r.IntN(4), 1)] + words[r.IntN(len(words))])
			}
			source.WriteString("\n"[:min(r.IntN(8), 1)])
		}
		func() {
			defer func() {
				if cause := recover(); cause != nil {
					t.Fatalf("%q: %v", source.String(), cause)
				}
			}()
			scope := newScope([]triple.OS{triple.ELF, triple.MacOS}[i%2])
			_ = run(scope, object.NewStream(scope.Table, nil), source.String())
			_ = run(scope, text.NewStream(scope, nil, nil), source.String())
		}()
	}
}
