package nvptx

import (
	"fmt"

	"github.com/gollc/gollc/internal/backend/inlineasm"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/sdag"
)

// asmStatement is inline assembly whose $i is the i-th operand of its instruction.
type asmStatement struct {
	template    string
	constraints *inlineasm.Constraints
}

// asmClass returns the registers that an operand's constraint asks for.
func (g *generator) asmClass(c *inlineasm.Operand) (mir.Class, bool) {
	for class, letters := range [numClasses]string{predicate: "b", word16: "ch", word32: "rf", word64: "ldN", word128: "q"} {
		if c.Allows(letters) {
			if mir.Class(class) == word128 {
				g.require("an operand of 128 bits", level{sm: 70, ptx: 83})
			}
			return mir.Class(class), true
		}
	}
	return 0, false
}

func (g *generator) parseConstraints(text string) *inlineasm.Constraints {
	constraints := g.constraints[text]
	if constraints == nil {
		var err error
		if constraints, err = inlineasm.Parse(text); err != nil {
			g.Refuse("%v", err)
		}
		g.constraints[text] = constraints
	}
	return constraints
}

// memberAt returns the parts of the scalar or vector that starts at parts[0].
func (g *generator) memberAt(parts []sdag.Part) []sdag.Part {
	if len(parts) == 0 {
		g.Refuse("the constraints of this inline assembly do not match its arguments and results")
	}
	return parts[:parts[0].Count]
}

func (g *generator) inlineAsm(v ir.Value) {
	statement, sig := g.Asm(g.Arg(v, 0)), g.Signature(v)
	constraints := g.parseConstraints(statement.Constraints)
	results := append(g.wanted[:0], g.Results(v, len(sig.Results))...)
	operands, inputs, values, done := g.list[:0], sig.Args, g.Args(v)[1:], 0
	for i := range constraints.Operands {
		c := &constraints.Operands[i]
		if c.Kind == inlineasm.Output && !c.Indirect {
			member := g.memberAt(sig.Results[done:])
			class, r := g.operandClass(c, i, member), results[done]
			if len(member) > 1 || r == mir.NoVReg || g.Code.VRegs[r].Class != class {
				r = g.Code.NewVReg(class)
			}
			operands, done = append(operands, mir.Def(r)), done+len(member)
			continue
		}
		member := g.memberAt(inputs)
		operands = append(operands, g.asmInput(constraints, i, operands, member, values))
		inputs, values = inputs[len(member):], values[len(member):]
	}
	if len(inputs) > 0 || done < len(results) {
		g.memberAt(nil)
	}
	g.Emit(opAsm, uint64(len(g.asms)), operands...).Flags = mir.NoDuplicate
	g.asms, g.list, g.wanted = append(g.asms, asmStatement{statement.Template, constraints}), operands, results

	parts := sig.Results
	for _, o := range operands {
		if o.IsDef() {
			count := parts[0].Count
			if o.VReg() != results[0] {
				g.unpack(mir.Use(o.VReg()), results[:count], pieceBits(parts[0]))
			}
			parts, results = parts[count:], results[count:]
		}
	}
}

// pieceBits returns how much of a member each of its parts holds.
func pieceBits(part sdag.Part) int {
	if part.Member.IsVector() && !part.Type.IsVector() && !part.Member.IsPtr() {
		return min(part.Member.Bits(), 64)
	}
	return part.Type.TotalBits()
}

// operandClass is asmClass for an operand that must be in a register.
func (g *generator) operandClass(c *inlineasm.Operand, i int, member []sdag.Part) mir.Class {
	class, ok := g.asmClass(c)
	if !ok {
		g.Refuse("operand %d of this inline assembly has the constraint %q, which is not one of b, c, h, r, f, l, d and q, or needs a constant", i, c.Codes)
	}
	// As in llc, an integer or a pointer is cut or extended to fit.
	width, room := pieceBits(member[0])*len(member), classes[class].bits
	fits := width == room || len(member) == 1 && !member[0].Member.IsFloat() && !member[0].Member.IsVector() && class != word128
	if !fits && (len(member) > 1 || width > room || class == word128) || len(member) > 1 && pieceBits(member[0]) < 8 {
		g.Refuse("operand %d of this inline assembly, of %d bits, does not suit its constraint %q", i, width, c.Codes)
	}
	return class
}

func (g *generator) asmInput(constraints *inlineasm.Constraints, i int, earlier []mir.Operand, member []sdag.Part, values []ir.Value) mir.Operand {
	c, x := &constraints.Operands[i], values[0]
	switch {
	case c.Indirect && c.Allows("mo"):
		return g.Use(x)
	case c.Indirect || c.Kind == inlineasm.Label || c.Tie != inlineasm.None && !earlier[c.Tie].IsDef():
		g.Refuse("operand %d of this inline assembly must be a value in a register", i)
	case c.Tie != inlineasm.None:
		output := earlier[c.Tie].VReg()
		g.Emit(mir.Copy, 0, mir.Def(output), g.pack(g.operandClass(&constraints.Operands[c.Tie], i, member), member, values))
		return mir.Use(output)
	case g.Op(x) == ir.OpConst && len(member) == 1 && member[0].Member.IsInt() && c.Allows("inX"):
		if member[0].Member == ir.I1 {
			return mir.Imm(int64(g.Node(x).Aux))
		}
		return mir.Imm(ir.SignExtend(numberOf(&g.Func, x), member[0].Member.TotalBits()))
	case g.Op(x) == ir.OpGlobal && c.Allows("isX"), g.Op(x) == ir.OpConst && len(member) == 1 && c.Allows("inEFX"):
		return mir.Leaf(x, 0)
	}
	return g.pack(g.operandClass(c, i, member), member, values)
}

// pack puts the parts of a member in one register, the first lowest.
func (g *generator) pack(class mir.Class, member []sdag.Part, values []ir.Value) mir.Operand {
	if len(member) == 1 {
		x := g.Use(values[0])
		if t := member[0].Member; t.IsInt() && t.TotalBits() > 1 && t.TotalBits() < member[0].Type.TotalBits() && class > g.classOf(x) {
			x = g.compute(g.classOf(x), g.spell("and", bitsOf(member[0].Type)), x, mir.Imm(int64(t.Mask())))
		}
		return g.inClass(class, x, unsigned)
	}
	if class == word16 { // two bytes
		const lowBytes = 0x0040
		return g.inClass(class, g.pickBytes(g.word(values[0]), g.word(values[1]), lowBytes), unsigned)
	}
	half, whole := len(member)/2, g.Code.NewVReg(class)
	g.join(whole, g.pack(class-1, member[:half], values), g.pack(class-1, member[half:], values[half:]))
	return mir.Use(whole)
}

// unpack is the inverse of pack, for pieces of the given width. A register is NoVReg if nothing needs it.
func (g *generator) unpack(whole mir.Operand, into []mir.VReg, width int) {
	switch half := len(into) / 2; {
	case half == 0 && into[0] != mir.NoVReg:
		g.convertInto(into[0], whole, unsigned)
	case half == 1 && width == 8:
		g.unpack(whole, into[:1], width)
		g.unpack(g.compute(word16, g.spell("shr.u16"), whole, mir.Imm(8)), into[1:], width)
	case half > 0:
		low, high := g.halves(whole)
		g.unpack(low, into[:half], width)
		g.unpack(high, into[half:], width)
	}
}

func (g *generator) printAsm(in *mir.Instr) {
	statement, operands := g.asms[in.Aux], g.code.Operands(in)
	context := inlineasm.Context{
		NumOperands: len(operands), Comment: "//", PrivatePrefix: "$L__", UID: uint64(g.self.ID)<<24 | in.Aux,
		Operand: func(out []byte, i int, modifier string) ([]byte, error) {
			g.out.Buf = out
			switch o := operands[i]; {
			case modifier == "n" && o.Kind == mir.KindImm:
				g.out.Int(-o.Imm)
			case modifier != "" && modifier != "r" && (modifier != "c" || o.Kind == mir.KindReg):
				return out, fmt.Errorf("the modifier %q does not suit operand %d of this inline assembly", modifier, i)
			case statement.constraints.Operands[i].Indirect:
				g.out.Byte('[')
				g.operand(o)
				g.out.Byte(']')
			default:
				g.operand(o)
			}
			return g.out.Buf, nil
		},
	}
	text, err := inlineasm.Expand(g.out.Str("\t// begin inline asm\n\t").Buf, statement.template, &context)
	if err != nil {
		panic(g.code.DAG.Errorf(in.Origin, "%v", err))
	}
	g.out.Buf = text
	g.out.Str("\n\t// end inline asm\n")
}
