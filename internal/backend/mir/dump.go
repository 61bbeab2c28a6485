package mir

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc"
)

// Dump appends f as text for people to read. Registers show as virtual until they are allocated,
// which allocated tells. machine may be nil.
func (f *Func) Dump(out []byte, machine *Machine, allocated bool) []byte {
	d := dumper{f, machine, allocated && machine != nil, out}
	if d.machine == nil {
		d.machine = &Machine{}
	}
	for _, b := range f.Order {
		d.block(b)
	}
	if len(f.Order) == 0 {
		for b := range f.Blocks {
			d.block(BlockID(b))
		}
	}
	return d.out
}

type dumper struct {
	f        *Func
	machine  *Machine
	physical bool
	out      []byte
}

func (d *dumper) printf(format string, args ...any) { d.out = fmt.Appendf(d.out, format, args...) }

func (d *dumper) block(b BlockID) {
	block := &d.f.Blocks[b]
	d.printf("bb%d: ; frequency %.3g", b, block.Frequency)
	if block.LoopDepth > 0 {
		d.printf(", in the loop of bb%d", block.LoopHeader)
	}
	d.printf("\n")
	for _, phi := range block.Phis {
		d.printf("  v%d = phi", phi.Def)
		for i, arg := range phi.Args {
			d.printf(" [v%d, bb%d]", arg, block.Preds[i].Block)
		}
		d.printf("\n")
	}
	code := d.f.Code(b)
	for i := range code {
		d.f.Trace.Add(len(d.out), d.f.Debug.Source(code[i].Origin), ir.NoValue)
		d.instr(&code[i])
		if i == len(code)-1 && len(block.Succs) > 0 {
			d.printf(" ->")
			for _, e := range block.Succs {
				d.printf(" bb%d", e.Block)
			}
		}
		d.printf("\n")
	}
	d.f.Trace.Add(len(d.out), 0, ir.NoValue)
}

var sharedNames = [FirstTargetOpcode]string{Nop: "nop", Copy: "copy", Receive: "receive", Jump: "jump", Unreachable: "unreachable"}

func (d *dumper) instr(in *Instr) {
	aux, operands := in.Aux, d.f.Operands(in)
	switch {
	case in.Op == Label:
		d.printf("temp%d:", aux)
		return
	case in.Op == Unwind:
		step := d.f.Steps[aux]
		d.printf("  unwind %s dwarf%d%+d", cmp.Or(mc.StepForms[step.Kind].Name, "end_prologue"), step.Reg, step.Offset)
		return
	case in.Op < FirstTargetOpcode:
		d.printf("  %s", sharedNames[in.Op])
	case d.machine.Format != nil:
		texts := make([]string, len(operands))
		for i, o := range operands {
			texts[i] = d.operand(o)
		}
		d.printf("  %s", d.machine.Format(in, operands, texts))
		aux, operands = 0, nil
	case d.machine.Describe != nil:
		d.printf("  %s", d.machine.Describe(in))
		aux = 0
	default:
		d.printf("  op%d", in.Op)
	}
	if aux != 0 {
		d.printf(".%x", aux)
	}
	separator := " "
	for _, o := range operands {
		d.printf("%s%s", separator, d.operand(o))
		separator = ", "
	}
	if n := in.Clobbers.Len(); n > 4 {
		d.printf(" clobbers %d registers", n)
	} else if n > 0 {
		d.printf(" clobbers")
		for r := range in.Clobbers.All() {
			d.printf(" %s", d.name(r))
		}
	}
}

func (d *dumper) name(r PReg) string {
	if int(r) < len(d.machine.Names) {
		return d.machine.Names[r]
	}
	return fmt.Sprintf("r%d", r)
}

var kindNames = [...]string{KindSlot: "slot", KindLeaf: "leaf", KindPool: "pool", KindTable: "table", KindBlock: "bb", KindTemp: "temp"}

func (d *dumper) operand(o Operand) string {
	switch o.Kind {
	case KindReg:
		return d.register(o)
	case KindPhys:
		return d.name(o.Phys)
	case KindImm:
		return fmt.Sprint(o.Imm)
	case KindSlot, KindLeaf, KindPool, KindTable, KindBlock, KindTemp:
		text := fmt.Sprint(kindNames[o.Kind], o.ID)
		if o.Imm != 0 {
			text += fmt.Sprintf("%+d", o.Imm)
		}
		return text
	}
	return "_"
}

func (d *dumper) register(o Operand) string {
	var words []string
	for _, part := range [...]struct {
		role Role
		word string
	}{{Early, "early"}, {Late, "late"}, {Defined, "def"}} {
		if o.Role&part.role != 0 {
			words = append(words, part.word)
		}
	}
	name := fmt.Sprint("v", o.ID)
	switch {
	case d.physical:
		name = d.name(o.Phys)
	case o.Role&Fixed != 0:
		name += "@" + d.name(o.Phys)
	case o.Role&Tied != 0:
		name += fmt.Sprint("=", o.Tie)
	case o.Role&Hinted != 0:
		name += fmt.Sprint("~", o.Tie)
	}
	return strings.Join(append(words, name), " ")
}
