package arm64

import (
	"strconv"
	"strings"

	"github.com/gollc/gollc/internal/backend"
	"github.com/gollc/gollc/internal/backend/arm64/isa"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc"
	"github.com/gollc/gollc/internal/sdag"
)

// usage says how an intrinsic's arguments become operands. By default each is written as its
// type suggests, after the result, and scalars are in vector registers.
type usage uint16

const (
	accumulates     usage = 1 << iota // the result overwrites the first argument
	endsInImmediate                   // the last argument is a constant
	inGeneral                         // scalar integers are in general registers
	hashes                            // the state is written as a Q register
	bytewise                          // every vector is written as bytes
	reduces                           // it combines all the lanes
	looksUp                           // the arguments before the last are a table
	loads                             // the results are a list of registers
	stores                            // the arguments before the last are
	oneLane                           // of each register in the list, or else of the last vector
	byLane                            // the last argument picks the lane of the one before it
	rotates                           // the name ends in an angle
	halvesOfInputs                    // the inputs after the first are written as if they had as many lanes as it
)

// intrinsics lists llvm.aarch64.PREFIX.NAME by usage. A name is its own mnemonic unless "=" gives another.
var intrinsics = [...]struct {
	prefix string
	usage  usage
	names  string
}{
	{"neon.", 0, `abs addhn addp cls fabd facge facgt faddp fcvtxn fmax fmaxnm fmaxnmp fmaxp fmin fminnm fminnmp fminp
		fmulx frecpe frecps frecpx frintn frsqrte frsqrts pmul raddhn rbit rsubhn sabd saddlp shadd shsub smax smaxp smin sminp
		sqabs sqadd sqdmulh sqneg sqrdmulh sqrshl sqshl sqsub sqxtn sqxtun srhadd srshl sshl subhn uabd uaddlp uhadd uhsub umax
		umaxp umin uminp uqadd uqrshl uqshl uqsub uqxtn urecpe urhadd urshl ursqrte ushl sqdmulls.scalar=sqdmull
		scalar.sqxtn=sqxtn scalar.sqxtun=sqxtun scalar.uqxtn=uqxtn vcvtfp2hf=fcvtn vcvthf2fp=fcvtl`},
	{"sisd.", 0, "fabd fcvtxn"},
	{"neon.", 0, "pmull smull sqdmull umull"},
	{"neon.", inGeneral, "fcvtas fcvtau fcvtms fcvtmu fcvtns fcvtnu fcvtps fcvtpu fcvtzs fcvtzu"},
	{"neon.", byLane, "sqdmulh.lane=sqdmulh sqdmulh.laneq=sqdmulh sqrdmulh.lane=sqrdmulh sqrdmulh.laneq=sqrdmulh"},
	{"neon.", accumulates, "suqadd usqadd"},
	{"neon.", endsInImmediate, `rshrn sqrshrn sqrshrun sqshlu sqshrn sqshrun uqrshrn uqshrn vcvtfp2fxs=fcvtzs
		vcvtfp2fxu=fcvtzu vcvtfxs2fp=scvtf vcvtfxu2fp=ucvtf`},
	{"neon.", accumulates | endsInImmediate, "vsli=sli vsri=sri"},
	{"neon.", reduces, `faddv=faddp fmaxnmv fmaxv fminnmv fminv saddlv saddv=addv smaxv sminv uaddlv uaddv=addv umaxv uminv`},
	{"neon.", looksUp, "tbl1=tbl tbl2=tbl tbl3=tbl tbl4=tbl"},
	{"neon.", looksUp | accumulates, "tbx1=tbx tbx2=tbx tbx3=tbx tbx4=tbx"},
	{"neon.", loads, "ld1x2=ld1 ld1x3=ld1 ld1x4=ld1 ld2 ld3 ld4 ld2r ld3r ld4r"},
	{"neon.", loads | oneLane, "ld2lane=ld2 ld3lane=ld3 ld4lane=ld4"},
	{"neon.", stores, "st1x2=st1 st1x3=st1 st1x4=st1 st2 st3 st4"},
	{"neon.", stores | oneLane, "st2lane=st2 st3lane=st3 st4lane=st4"},
	{"neon.", accumulates, "sqrdmlah sqrdmlsh"},
	{"neon.", accumulates, "sdot udot"},
	{"neon.", accumulates, "smmla ummla usdot usmmla"},
	{"neon.", accumulates, "bfdot bfmlalb bfmlalt bfmmla"},
	{"neon.", 0, "pmull64=pmull"},
	{"neon.", 0, "frint32x frint32z frint64x frint64z"},
	{"", 0, "frint32x frint32z frint64x frint64z"},
	{"", inGeneral, "fjcvtzs"},
	{"neon.", rotates, "vcadd.rot90=fcadd vcadd.rot270=fcadd"},
	{"neon.", rotates | accumulates, "vcmla.rot0=fcmla vcmla.rot90=fcmla vcmla.rot180=fcmla vcmla.rot270=fcmla"},
	{"neon.", accumulates | halvesOfInputs, "fmlal fmlal2 fmlsl fmlsl2"},
	{"crypto.", 0, "sm3ss1 sm4ekey"},
	{"crypto.", accumulates, "sm3partw1 sm3partw2 sm4e"},
	{"crypto.", accumulates | endsInImmediate | oneLane, "sm3tt1a sm3tt1b sm3tt2a sm3tt2b"},
	{"crypto.", 0, "aesimc aesmc"},
	{"crypto.", accumulates, "aesd aese"},
	{"crypto.", 0, "sha1h"},
	{"crypto.", accumulates, "sha1su0 sha1su1 sha256su0 sha256su1"},
	{"crypto.", accumulates | hashes, "sha1c sha1m sha1p sha256h sha256h2"},
	{"crypto.", 0, "rax1"},
	{"crypto.", endsInImmediate, "xar"},
	{"crypto.", accumulates, "sha512su0 sha512su1"},
	{"crypto.", accumulates | hashes, "sha512h sha512h2"},
	{"crypto.", bytewise, "bcaxs=bcax bcaxu=bcax eor3s=eor3 eor3u=eor3"},
	{"", inGeneral, "crc32b crc32cb crc32ch crc32cw crc32cx crc32h crc32w crc32x"},
	{"", inGeneral, "cls sdiv udiv"},
}

// instruction is one name from the table.
type instruction struct {
	row   mc.Opcode
	usage usage
	angle int
}

func indexIntrinsics() map[string]instruction {
	index := map[string]instruction{}
	for _, family := range intrinsics {
		for entry := range strings.FieldsSeq(family.names) {
			name, mnemonic, renamed := strings.Cut(entry, "=")
			row, _ := isa.Named(either(renamed, mnemonic, name))
			_, digits, _ := strings.Cut(name, ".rot")
			angle, _ := strconv.Atoi(digits)
			index[family.prefix+name] = instruction{row, family.usage, angle}
		}
	}
	return index
}

func (g *generator) selectFromTable(v ir.Value, name string) {
	in, ok := g.intrinsics()[name]
	if !ok {
		g.refuseIntrinsic(v)
	}
	sig := g.Signature(v)
	for _, parts := range [...][]sdag.Part{sig.Args, sig.Results} {
		for _, part := range parts {
			if t := part.Member; part.Count != 1 || t.IsVector() && (t.TotalBits()%64 != 0 || t.Bits() < 8) {
				g.refuseSignature(v)
			}
		}
	}
	if len(sig.Args) == 0 || len(sig.Args) != len(sig.Params) {
		g.refuseSignature(v)
	}
	switch {
	case in.usage&(loads|stores) != 0:
		g.selectStructured(v, in, sig)
	case in.usage&reduces != 0:
		g.selectReduction(v, in.row, name[len("neon.")] == 's', sig.Args[0].Member)
	case in.usage&byLane != 0:
		g.selectByLane(v, in.row, sig)
	default:
		g.selectByTypes(v, in, sig)
	}
	g.checkEmitted(v)
}

// checkEmitted refuses an intrinsic whose types have led to no instruction, or to one that the processor lacks.
func (g *generator) checkEmitted(v ir.Value) {
	for _, in := range g.Emitted() {
		if in.Op < firstRow {
			continue
		}
		needs, ok := g.needs(&in)
		if !ok {
			g.refuseSignature(v)
		}
		if !g.uses(needs) {
			name := g.featureTable.Name(backend.Features(needs &^ g.features))
			g.Refuse("llvm.%s needs the %s feature; add -mattr=+%s", g.Call(v).Intrinsic, name, name)
		}
	}
}

// selectByLane broadcasts the lane first, since the indexed forms for 16 bits reach only v0 to v15.
func (g *generator) selectByLane(v ir.Value, row mc.Opcode, sig *sdag.Signature) {
	if len(sig.Args) != 3 || sig.Args[0].Member.Lanes() < 2 || !sig.Args[1].Member.IsVector() {
		g.refuseSignature(v)
	}
	t, index := sig.Args[0].Member, g.immediateArg(v, 2, uint64(sig.Args[1].Member.Lanes()-1))
	shape := sourceShape(t)
	factor := g.compute(isa.DUP, as(g.temp(t), shape), lane(g.Use(g.Arg(v, 1)), t.Bits(), int(index)))
	g.emit(row, as(g.result(v), shape), as(g.Use(g.Arg(v, 0)), shape), as(factor, shape))
}

// sourceShape returns the shape that a type of the source suggests.
func sourceShape(t ir.Type) isa.Shape {
	if t.Lanes() == 1 {
		return isa.Scalar(max(t.Bits(), 8))
	}
	return isa.Vector(t.Bits(), t.TotalBits())
}

func (g *generator) selectByTypes(v ir.Value, in instruction, sig *sdag.Signature) {
	result, args := g.result(v), g.Args(v)
	t := sig.Results[0].Member
	fromHalf := sig.Args[0].Member == ir.Half
	if in.usage&endsInImmediate != 0 && (fromHalf || t == ir.Half) {
		in.usage |= inGeneral // only those forms convert between two widths
	}
	moved := classOf(t) == classGeneral && in.usage&inGeneral == 0
	operands := append(g.operands[:0], result)
	if moved {
		operands[0] = g.temp(ir.Double)
	}
	if moved || classOf(t) != classGeneral {
		operands[0] = as(operands[0], sourceShape(either(fromHalf, ir.Half, t)))
	}
	amount, isImmediate := g.shiftImmediate(&in, args[len(args)-1], t.Bits())
	for i, arg := range args {
		switch source := sig.Args[i].Member; {
		case isImmediate && i == len(args)-1:
			operands = append(operands, number(amount))
		case in.usage&endsInImmediate != 0 && i == len(args)-1:
			operands = append(operands, number(int(g.immediateArg(v, i, 64))))
		case classOf(source) != classGeneral:
			operands = append(operands, as(g.Use(arg), sourceShape(source)))
		case in.usage&inGeneral != 0:
			operands = append(operands, g.use(arg))
		default:
			across := g.temp(ir.Double)
			g.MoveAcross(across.VReg(), g.Reg(arg), source)
			operands = append(operands, as(reading(across), sourceShape(source)))
		}
	}
	operands = g.adjustOperands(in, operands)
	g.emit(in.row, operands...)
	g.operands = operands
	if moved {
		g.MoveAcross(result.VReg(), operands[0].VReg(), t)
	}
}

// shiftImmediate returns the immediate for a shift by a constant, and changes to the row that takes one.
func (g *generator) shiftImmediate(in *instruction, amount ir.Value, width int) (int, bool) {
	c, ok := g.splatBits(amount)
	switch left := int(ir.SignExtend(c, width)); {
	case !ok:
	case in.row == isa.SQSHL || in.row == isa.UQSHL:
		return left, left >= 0 && left < width
	case (in.row == isa.SRSHL || in.row == isa.URSHL) && left < 0 && left >= -width:
		in.row = either(in.row == isa.SRSHL, isa.SRSHR, isa.URSHR)
		return -left, true
	}
	return 0, false
}

// adjustOperands applies what a usage says beyond the types.
func (g *generator) adjustOperands(in instruction, operands []mir.Operand) []mir.Operand {
	inputs := operands[1:]
	if in.usage&accumulates != 0 {
		operands[0], inputs[0], inputs = operands[0].TiedTo(1), as(inputs[0], isa.Hidden), inputs[1:]
	}
	switch {
	case len(inputs) == 0:
	case in.usage&looksUp != 0:
		g.makeList(inputs[:len(inputs)-1], g.nextList(false))
	case in.usage&rotates != 0:
		return append(operands, number(in.angle))
	case in.usage&halvesOfInputs != 0:
		for i := range inputs {
			inputs[i] = as(inputs[i], either(shapeOf(operands[0]) == isa.Vec2S, isa.Vec2H, isa.Vec4H))
		}
	case in.usage&oneLane != 0 && len(inputs) == 3:
		inputs[1] = lane(inputs[1], 32, int(inputs[2].Imm))
		return operands[:len(operands)-1]
	case in.usage&hashes != 0:
		operands[0] = as(operands[0], isa.RegQ)
		if shapeOf(inputs[0]) != isa.RegS {
			inputs[0] = as(inputs[0], isa.RegQ)
		}
	case in.usage&bytewise != 0:
		for i := range operands {
			operands[i] = as(operands[i], isa.Vec16B)
		}
	case in.row == isa.PMULL && shapeOf(inputs[0]) == isa.RegD:
		for i := range operands {
			operands[i] = as(operands[i], either(i == 0, isa.Vec1Q, isa.Vec1D))
		}
	case shapeOf(operands[0]) == isa.RegD && (in.row == isa.SADDLP || in.row == isa.UADDLP):
		operands[0] = as(operands[0], isa.Vec1D)
	}
	return operands
}

// selectStructured handles the loads and stores of a list of registers.
func (g *generator) selectStructured(v ir.Value, in instruction, sig *sdag.Signature) {
	args := g.Args(v)
	address, vectors := g.pointee(args[len(args)-1]), args[:len(args)-1]
	parts := either(in.usage&loads != 0, sig.Results, sig.Args)
	if len(parts) < 2 || !parts[0].Type.IsVector() {
		g.refuseSignature(v)
	}
	t := parts[0].Member.WithElem(parts[0].Type.Elem())
	spell := func(o mir.Operand) mir.Operand { return as(o, isa.Vector(t.Bits(), t.TotalBits())) }
	if in.usage&oneLane != 0 {
		index := int(g.immediateArg(v, len(vectors)-1, uint64(t.Lanes()-1)))
		spell, vectors = func(o mir.Operand) mir.Operand { return lane(o, t.Bits(), index) }, vectors[:len(vectors)-1]
	} else if t.Lanes() == 1 && !strings.HasSuffix(isa.Name(in.row), "r") {
		in.row = either(in.usage&loads != 0, isa.LD1, isa.ST1) // there is nothing to interleave
	}
	first, operands := g.nextList(in.usage&loads != 0), g.operands[:0]
	if in.usage&loads != 0 {
		for _, r := range g.resultsOf(v, parts[0].Type, len(parts)) {
			operands = append(operands, spell(mir.Def(r)))
		}
		g.makeList(operands, first)
		for i, vector := range vectors {
			operands = append(operands, g.Consume(vector).In(first+mir.PReg(i)))
		}
	} else {
		for _, vector := range vectors {
			operands = append(operands, spell(g.Consume(vector)))
		}
		g.makeList(operands, first)
	}
	g.operands = append(operands, address)
	g.emit(in.row, g.operands...)
}

func (g *generator) selectReduction(v ir.Value, across mc.Opcode, signed bool, t ir.Type) {
	if t.Lanes() < 2 {
		g.refuseSignature(v)
	}
	vector := as(g.Use(g.Arg(v, 0)), sourceShape(t))
	for ; across == isa.FADDP && t.Lanes() > 2; t = ir.Vector(t.Lanes()/2, t.Elem()) { // there is no faddv
		vector = as(g.compute(isa.FADDP, as(g.temp(t), shapeOf(vector)), vector, vector), isa.Vector(t.Bits(), 64))
	}
	name := isa.Name(across)
	pairwise, _ := isa.Named(name[:len(name)-1] + "p")
	width := either(strings.HasSuffix(name, "lv"), 2*t.Bits(), t.Bits())
	total := as(g.temp(bytesVector), isa.Scalar(width))
	switch {
	case t.Lanes() > 2:
		g.emit(across, total, vector)
	case t.IsFloat() || t.Bits() == 64:
		g.emit(pairwise, total, vector)
	case width == 64:
		g.emit(pairwise, as(total, isa.Vec1D), vector)
	default:
		g.emit(pairwise, as(total, isa.Vec2S), vector, vector)
	}
	total = lane(reading(total), width, 0)
	if t.IsFloat() {
		g.Emit(mir.Copy, 0, g.result(v), total)
	} else {
		g.toGeneral(g.result(v), total, signed)
	}
}
