package llir

import (
	"reflect"

	llvm "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/value"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/build"
)

// bodyReader is one worker's workspace for reading bodies.
type bodyReader struct {
	converter
	b       *build.Builder
	values  map[identity]ir.Value
	blocks  map[*llvm.Block]ir.Block
	forward []forwardUse
	args    []ir.Value
	labels  []ir.Block
	params  []ir.Type
}

// local is a parameter, or an instruction that may have a result.
type local interface {
	value.Named
	IsUnnamed() bool
}

// identity is the address of one of llir's values, which is a quicker key for a map than the interface.
type identity uintptr

func identityOf(x value.Value) identity { return identity(reflect.ValueOf(x).Pointer()) }

// forwardUse is the first use of a value or block that was not yet defined.
type forwardUse struct {
	value ir.Value
	block ir.Block
	pos   ir.Pos
}

// NewBodyReader returns a function that builds the body of a global, for one worker.
func (r *Reader) NewBodyReader(b *build.Builder) func(*ir.Global) {
	return (&bodyReader{converter: r.newConverter(nil), b: b}).read
}

func (r *bodyReader) read(g *ir.Global) {
	defer r.guard()
	b, function := r.b, r.sources[r.indexAt(g.Pos)].(*llvm.Func)
	r.f, r.pos, r.depth, r.stack, r.forward = b.Func, g.Pos, 0, r.stack[:0], r.forward[:0]
	r.values, r.blocks = make(map[identity]ir.Value, g.BodySize/bytesPerInstruction), make(map[*llvm.Block]ir.Block, len(function.Blocks))
	taken := 0
	for i, block := range function.Blocks {
		if r.blocks[block] == ir.NoBlock {
			r.blocks[block] = b.NewBlock()
		} else if b.Block(r.blocks[block]).First != ir.NoValue {
			r.pos++
			r.fail("this block is in its function twice")
		}
		b.StartBlock(r.blocks[block])
		b.Block(b.At).Name = block.LocalName
		if len(g.TakenBlocks) > 0 && r.owners[block] == g {
			b.Block(b.At).Taken = r.taken[block] + 1
			taken++
		}
		if i == 0 {
			for j, t := range r.Module.Types.Get(g.Type).Fields {
				r.define(function.Params[j], b.NewParam(t))
			}
		}
		for _, inst := range block.Insts {
			r.statement(inst)
		}
		r.statement(block.Term)
	}
	r.checkForwardUses()
	r.pos = g.Pos
	if taken != len(g.TakenBlocks) {
		r.fail("a blockaddress names this function, with a block that is not in it")
	}
	b.Finish()
}

func (r *bodyReader) checkForwardUses() {
	for _, use := range r.forward {
		r.pos = use.pos
		if use.block != ir.NoBlock && r.b.Block(use.block).First == ir.NoValue {
			r.fail("this names a block that is not in the function")
		} else if use.value != ir.NoValue && !r.b.IsResolved(use.value) {
			r.fail("an operand is not defined in this function")
		}
	}
}

func (r *bodyReader) statement(inst value.User) {
	r.pos++
	r.b.StartInstr(r.pos)
	r.args = r.args[:0]
	v := r.instruction(inst)
	if v == ir.NoValue { // it became a debug record
		return
	}
	r.attach(v, inst)
	if r.b.Type(v) != ir.Void {
		r.define(inst.(value.Value), v)
	}
}

func (r *bodyReader) attach(v ir.Value, inst value.User) {
	for _, attachment := range attachmentsOf(inst) {
		if r.b.Matters(attachment.Name) {
			r.b.Attach(v, attachment.Name, r.node(attachment.Node))
		}
	}
}

func (r *bodyReader) define(x value.Value, v ir.Value) {
	id := identityOf(x)
	if placeholder, used := r.values[id]; used {
		if r.b.Op(placeholder) != ir.OpInvalid {
			r.fail("this value is in its function twice")
		}
		r.checkType(v, r.b.Type(placeholder))
		r.b.Resolve(placeholder, v)
	}
	r.values[id] = v
	if r.KeepText && !x.(local).IsUnnamed() {
		r.b.SetName(v, x.(local).Name())
	}
}

// operand converts a value, whose type must be want unless that is Void.
func (r *bodyReader) operand(x value.Value, want ir.Type) (v ir.Value) {
	switch kind := x.(type) {
	case *llvm.Func:
		v = r.b.Address(r.global(x), r.pos)
	case constant.Constant:
		return r.constant(kind, want)
	case local:
		if v = r.values[identityOf(x)]; v == ir.NoValue {
			v = r.reserve(x, want)
		}
	default:
		r.fail("an operand is nil, or is a %T, which is not a value", x)
	}
	r.checkType(v, want)
	return v
}

// reserve makes the placeholder of a value that is used before its definition.
func (r *bodyReader) reserve(x value.Value, t ir.Type) ir.Value {
	if t == ir.Void {
		stated := statedType(x)
		if stated == nil {
			r.fail("an operand is not defined before this use, and has no type: make it with llir's constructor")
		}
		t = r.valueType(stated)
	}
	v := r.b.Reserve(t)
	r.values[identityOf(x)], r.forward = v, append(r.forward, forwardUse{value: v, pos: r.pos})
	return v
}

// add appends operands to those of the instruction.
func (r *bodyReader) add(operands ...value.Value) {
	for _, x := range operands {
		r.args = append(r.args, r.operand(x, ir.Void))
	}
}

func (r *bodyReader) block(label value.Value) ir.Block {
	block, ok := label.(*llvm.Block)
	if !ok || block == nil {
		r.fail("a label is nil, or is a %T, which is not a block", label)
	}
	known := r.blocks[block]
	if known == ir.NoBlock {
		known = r.b.NewBlock()
		r.blocks[block], r.forward = known, append(r.forward, forwardUse{block: known, pos: r.pos})
	}
	return known
}

func (r *bodyReader) successors(labels ...value.Value) {
	for _, label := range labels {
		r.b.AddEdge(r.b.At, r.block(label))
	}
}
