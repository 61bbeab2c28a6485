package debuginfo

import (
	"math"

	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/di"
)

// Selection tells what became of the function's values.
type Selection interface {
	// Parts returns the nodes of the DAG that were made for a value of the source, if any.
	Parts(source ir.Value) []ir.Value
	// Register returns the one that holds a node of the DAG, or NoVReg.
	Register(node ir.Value) mir.VReg
}

type (
	variableID uint32 // an index into bindings.variables
	pieceID    uint32 // an index into bindings.pieces; 0 ends a list
)

// variable is one copy of a source variable or label.
type variable struct {
	node, typ ir.MD
	scope     ScopeID
	arg       uint16 // counts from 1
	isLabel   bool
	numPieces uint8
	pieces    pieceID
}

// piece is a part of a variable that some record describes.
type piece struct {
	bits
	variable variableID
	next     pieceID
	always   valueID // its place in the frame, if it has one throughout
}

// bits is a part of a variable.
type bits struct{ from, to uint32 }

var whole = bits{0, math.MaxUint32}

func (b bits) overlaps(c bits) bool { return b.from < c.to && c.from < b.to }

// narrowed returns a part of b.
func (b bits) narrowed(offset, size uint64) bits {
	from := min(uint64(b.from)+min(offset, math.MaxUint32), uint64(b.to))
	return bits{uint32(from), uint32(min(from+min(size, math.MaxUint32), uint64(b.to)))}
}

// maxPieces bounds those of one variable.
const maxPieces = 64

// binding gives a piece a value, or none.
type binding struct {
	before ir.Origin // the stamp of the next instruction
	piece  pieceID
	value  valueID
}

// call is what selection knows of a call.
type call struct {
	stamp  ir.Origin
	callee *ir.Global
	target number // if the call is indirect
	tail   bool
}

// bindings is what a [Describer] learns from selection.
type bindings struct {
	selection  Selection
	variables  []variable
	variableOf map[scopeKey]variableID
	pieces     []piece
	list       []binding
	firstOf    []uint32 // by block, and one more: an index into list
	calls      []call
}

// BeginSelection starts the first showing. The blocks follow in order, each with its records and instructions.
func (d *Describer) BeginSelection(s Selection) {
	b := &d.bindings
	b.selection, b.variables, b.variableOf = s, b.variables[:0], emptied(b.variableOf)
	b.pieces, b.list, b.firstOf, b.calls = append(b.pieces[:0], piece{}), b.list[:0], b.firstOf[:0], b.calls[:0]
	d.resetValues()
}

// Block starts the next block.
func (d *Describer) Block() { d.firstOf = append(d.firstOf, uint32(len(d.list))) }

// Instr stamps the next instruction, which was selected for a node of the DAG.
func (d *Describer) Instr(in *mir.Instr, node ir.Value) {
	if !d.full {
		return
	}
	dag := d.code.DAG
	in.Origin = d.code.Stamp(in.Origin)
	op := dag.Op(node)
	if tail := in.Flags&mir.Returns != 0 && op == ir.OpTailCall; d.optimize && (tail || in.Flags&mir.Calls != 0) {
		c := call{stamp: in.Origin, tail: tail}
		if op == ir.OpCall || op == ir.OpTailCall || op == ir.OpInvoke {
			if callee := dag.Arg(node, 0); dag.Op(callee) == ir.OpGlobal {
				c.callee, _ = dag.GlobalRef(callee)
			} else {
				c.target = d.numberOf(d.selection.Register(callee))
			}
			d.findRecipes(dag.Args(node)[1:])
		}
		d.calls = append(d.calls, c)
	}
}

// findRecipes finds ways to compute the arguments of a call, which seldom outlive it, from what may.
func (d *Describer) findRecipes(args []ir.Value) {
	const depth = 1
	for _, arg := range args {
		n := d.numberOf(d.selection.Register(arg))
		d.startValue()
		if n != 0 && wordBits(d.code.DAG, arg) != 0 && d.salvage(d.code.DAG, arg, depth) {
			d.recipes = ir.Extended(d.recipes, int(n)+1)
			d.recipes[n] = d.endValue(false)
		}
	}
}

// Record takes the next record of the source function.
func (d *Describer) Record(r *ir.Record) {
	site := d.f.Sites[r.Origin]
	if !d.full || site.Loc == 0 {
		return
	}
	id, ok := d.variableFor(scopeKey{r.Subject, d.meta.Location(site.Loc).InlinedAt, site.InlinedAt})
	switch {
	case !ok || d.variables[id].isLabel != (r.Kind == ir.RecordLabel):
	case r.Kind == ir.RecordLabel:
		d.bind(d.pieceFor(id, whole), labelValue)
	default:
		d.bindRecord(id, r)
	}
}

func (d *Describer) bindRecord(id variableID, r *ir.Record) {
	operations, part := d.readExpression(r.Expression)
	if r.Fragment.Size != 0 {
		part = part.narrowed(uint64(r.Fragment.Offset), uint64(r.Fragment.Size))
	}
	if r.Kind == ir.RecordValue && len(r.Values) == 1 && len(operations) == 0 && d.bindParts(id, part, d.source.Resolve(r.Values[0])) {
		return
	}
	v := d.evaluate(r, operations)
	switch piece := d.pieceFor(id, part); {
	case piece == 0:
		d.bind(d.pieceFor(id, whole), unknown)
	case r.Kind == ir.RecordDeclare && v == unknown:
	case r.Kind == ir.RecordDeclare && d.values[v].numbers[0] == 0:
		if d.pieces[piece].always == unknown {
			d.pieces[piece].always = v
		}
	default:
		d.bind(piece, v)
	}
}

// bindParts binds a value that fills several registers, piece by piece. It reports whether v is one.
func (d *Describer) bindParts(id variableID, part bits, v ir.Value) bool {
	t, dag := d.source.Type(v), d.code.DAG
	if v == ir.NoValue || t.IsComposite() || t.Bits()%8 != 0 {
		return false
	}
	const wordBits = 64
	parts, count, size := d.selection.Parts(v), 0, uint64(wordBits)
	switch op := d.source.Op(v); {
	case (op == ir.OpConst || op == ir.OpWideConst) && t.Bits() > wordBits && !t.IsVector():
		parts, count = nil, (t.Bits()+wordBits-1)/wordBits
	case len(parts) > 1 && t.IsVector():
		count, size = len(parts), uint64(min(t.Bits(), wordBits))
		if first := dag.Type(parts[0]); first.IsVector() {
			size = uint64(first.TotalBits())
		}
	case len(parts) > 1:
		count = len(parts)
	default:
		return false
	}
	d.bind(d.pieceFor(id, part), unknown)
	for i := range min(count, maxPieces/2) {
		d.startValue()
		if parts == nil {
			d.pushConst(d.source.Word(v, i))
		} else if !d.push(dag, parts[i], maxSalvageDepth) {
			continue
		}
		d.bind(d.pieceFor(id, part.narrowed(uint64(i)*size, size)), d.endValue(false))
	}
	return true
}

func (d *Describer) bind(p pieceID, v valueID) {
	if p != 0 {
		d.list = append(ir.WithRoom(d.list, 1), binding{ir.Origin(len(d.f.Sites)), p, v})
	}
}

// variableFor returns the copy of a variable or label that a key names, unless its node is neither.
func (d *Describer) variableFor(key scopeKey) (variableID, bool) {
	if id, known := d.variableOf[key]; known {
		return id, true
	}
	node := d.decode(d.Module, key.node)
	if node.Kind != di.KindLocalVariable && node.Kind != di.KindLabel {
		return 0, false
	}
	v := variable{node: key.node, typ: node.Field(di.Type).Node, arg: uint16(node.Field(di.Arg).Int), isLabel: node.Kind == di.KindLabel}
	v.scope = d.scopeOf(scopeKey{node.Field(di.Scope).Node, key.inlinedAt, key.via})
	id := variableID(len(d.variables))
	d.variables, d.variableOf[key] = append(ir.WithRoom(d.variables, 1), v), id
	return id, true
}

// pieceFor returns a piece of a variable, or 0 if it is empty or one too many. There is always room for the whole.
// The list is in the order of their first bits.
func (d *Describer) pieceFor(id variableID, part bits) pieceID {
	d.pieces = ir.WithRoom(d.pieces, 1)
	v := &d.variables[id]
	at := &v.pieces
	for ; *at != 0 && d.pieces[*at].from <= part.from; at = &d.pieces[*at].next {
		if d.pieces[*at].bits == part {
			return *at
		}
	}
	if part.from >= part.to || v.numPieces >= maxPieces && part != whole {
		return 0
	}
	d.pieces = append(d.pieces, piece{bits: part, variable: id, next: *at})
	*at = pieceID(len(d.pieces) - 1)
	v.numPieces++
	return *at
}
