package x86

import (
	"slices"
	"strings"

	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/backend/x86/isa"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/sdag"
)

// intrinsic is a line of intrinsics.txt, which explains the letters for arguments. The table is sorted.
type intrinsic struct {
	name      string
	op        mir.Opcode
	arguments string
}

func intrinsicNamed(name string) (intrinsic, bool) {
	i, found := slices.BinarySearchFunc(intrinsics[:], name, func(in intrinsic, name string) int { return strings.Compare(in.name, name) })
	if !found {
		return intrinsic{}, false
	}
	return intrinsics[i], true
}

// intrinsicRow returns the row for a call of an intrinsic, with a letter for each argument.
func (g *generator) intrinsicRow(v ir.Value) (intrinsic, bool) {
	name, ours := strings.CutPrefix(string(g.Call(v).Intrinsic), "x86.")
	if !ours {
		return intrinsic{}, false
	}
	in, found := intrinsicNamed(name)
	if stem := strings.TrimRight(name, "12568"); !found && len(name) == len(stem)+len("128") {
		in, found = intrinsicNamed(strings.TrimSuffix(stem, "."))
	}
	if !found {
		return g.overloadedRow(v, name)
	}
	if row := &instructions[in.op]; in.arguments == "" {
		inputs := int(row.numPlaces) - row.firstInput()
		if inputs > 0 && row.places[row.numPlaces-1] == (place{}) {
			in.arguments = [...]string{"ir", "0ir", "01ir", "012ir"}[inputs-1]
		} else {
			in.arguments = [...]string{"r", "0r", "01r", "012r"}[inputs]
		}
	}
	return in, true
}

// overloadedRow is intrinsicRow for the intrinsics whose types choose the instruction. In gathers and
// scatters, b is the base, x the indices and s their scale.
func (g *generator) overloadedRow(v ir.Value, name string) (intrinsic, bool) {
	sig := g.Signature(v)
	name, ok := strings.CutPrefix(name, "avx512.")
	name = strings.TrimPrefix(name, "mask.")
	vectorAt := func(i int) (ir.Type, bool) {
		if i >= len(sig.Args) {
			return ir.Void, false
		}
		return sig.Args[i].Type, sig.Args[i].Type.IsVector()
	}
	for _, family := range &overloaded {
		if !ok || !strings.HasPrefix(name, family.prefix) {
			continue
		}
		data, hasData := vectorAt(family.data)
		indices, hasIndices := vectorAt(max(strings.IndexByte(family.arguments, 'x'), 0))
		switch gathers := strings.Contains(family.arguments, "x"); {
		case !hasData || gathers && (!hasIndices || data.Bits() < 32 || indices.Bits() < 32):
		case gathers: // the rows go dd, dq, qd, qq
			return intrinsic{op: family.ops[lanes32] + mir.Opcode(indices.Bits()/64*2+data.Bits()/64), arguments: family.arguments}, true
		default:
			return intrinsic{op: family.ops[laneSizeOf(data)], arguments: family.arguments}, true
		}
	}
	if from, isVector := vectorAt(0); ok && isVector && strings.HasPrefix(name[min(1, len(name)):], "itofp.round") && len(sig.Results) == 1 {
		op := packedConversion(either(name[0] == 's', ir.OpSIToFP, ir.OpUIToFP), from, sig.Results[0].Type)
		return intrinsic{op: op, arguments: "0r"}, op != mir.Nop
	}
	return intrinsic{}, false
}

var (
	expansions   = byLane{opVpexpandb, opVpexpandw, opVpexpandd, opVpexpandq}
	compressions = byLane{opVpcompressb, opVpcompressw, opVpcompressd, opVpcompressq}
)

// overloaded lists the families of overloadedRow. maskedmemory.go makes the ones that start with "memory".
var overloaded = [...]struct {
	prefix, arguments string
	data              int // the argument whose lanes choose
	ops               byLane
}{
	{"compress.", "0pk", 0, compressions},
	{"expand.", "0pk", 0, expansions},
	{"gather", "pbxks", 0, byLane{lanes32: opVpgatherdd}},
	{"scatter", "bkx1s", 3, byLane{lanes32: opVpscatterdd}},
	{"memory.load", "akp", 2, movesByMask},
	{"memory.store", "1ak", 0, movesByMask},
	{"memory.expandload", "akp", 2, expansions},
	{"memory.compressstore", "1ak", 0, compressions},
}

// lanesMasked returns a bound on the bits of its mask that an intrinsic reads.
func (g *generator) lanesMasked(v ir.Value, in intrinsic) int {
	lanes, sig := 64, g.Signature(v)
	if !instructions[in.op].has(lanewise) || strings.Contains(in.arguments, "m") {
		return either(strings.Contains(in.arguments, "m"), lanes, 1)
	}
	for i, letter := range in.arguments[:min(len(in.arguments), len(sig.Args))] {
		if t := sig.Args[i].Type; t.IsVector() && strings.ContainsRune("01px", letter) {
			lanes = min(lanes, t.Lanes())
		}
	}
	return lanes
}

// rowCall is the arguments of an intrinsic, sorted by their letters.
type rowCall struct {
	inputs                [4]ir.Value
	types                 [4]ir.Type // theirs in the source, where one register may hold integers of several widths
	count                 int        // of inputs, with the address
	address               int        // which of them it is, or -1
	mask, others, indices ir.Value
	zero                  bool
	immediates, implicit  []input
	scale, rounding       int64
}

func (g *generator) sortArguments(v ir.Value, in intrinsic, first int) rowCall {
	const currentRounding = 4
	c, args := rowCall{address: -1, rounding: currentRounding}, g.Args(v)
	for i, arg := range args {
		at := -1
		switch letter := in.arguments[i]; letter {
		case '0', '1', '2':
			at = int(letter - '0')
		case 'm':
			at = c.count
		case 'a', 'b':
			at = slices.IndexFunc(instructions[in.op].places[first:], func(p place) bool { return p.memory != 0 })
			c.address = at
		case 'x':
			c.indices = arg
		case 's':
			c.scale = g.constantArg(v, i)
		case 'i':
			c.immediates = append(c.immediates, imm(int64(uint8(g.constantArg(v, i)))))
		case 'r':
			c.rounding = g.constantArg(v, i)
		case 'k', 'z':
			c.mask, c.zero = arg, letter == 'z'
		case 'p':
			c.others = arg
		default:
			c.implicit = append(c.implicit, g.consume(arg).fixed(mir.PReg(strings.IndexByte("ACD", letter))))
		}
		if at >= 0 {
			c.inputs[at], c.types[at], c.count = arg, sourceType(&g.Signature(v).Args[i]), max(c.count, at+1)
		}
	}
	return c
}

func sourceType(part *sdag.Part) ir.Type { return either(isGeneral(part.Type), part.Member, part.Type) }

// widthFor returns the width of an intrinsic's instruction: that of the operand that follows it wholly.
func (g *generator) widthFor(v ir.Value, row *instruction, c *rowCall, first int) width {
	sig := g.Signature(v)

	if c.indices != ir.NoValue {
		data, indices := g.Type(either(c.others == ir.NoValue, c.inputs[1], c.others)), g.Type(c.indices)
		return width(min(data.Lanes(), indices.Lanes()) * max(data.Bits(), indices.Bits()) / 8)
	}
	if len(sig.Results) == 1 && row.places[0].register == whole {
		return widthOf(sourceType(&sig.Results[0]))
	}
	for i, t := range c.types[:c.count] {
		if row.places[first+i].register == whole && i != c.address {
			return widthOf(t)
		}
	}
	return w128
}

// selectFromTable selects an intrinsic that is one instruction.
func (g *generator) selectFromTable(v ir.Value) bool {
	in, ok := g.intrinsicRow(v)
	if !ok {
		return false
	}
	row, count := &instructions[in.op], len(in.arguments)
	if strings.HasSuffix(in.arguments, "r") && (len(g.Args(v)) < count || !row.has(rounds|quiets)) {
		count--
	}
	stores := strings.Contains(in.arguments, "ak") && !strings.Contains(in.arguments, "p") || strings.Contains(in.arguments, "a1")
	yields := row.has(defines) && !stores
	if strings.Contains(string(g.Call(v).Intrinsic), ".512") || len(g.Args(v)) > count {
		g.require(v, g.needs(in.op, w512)&^featureUnsupported) // without these its vectors have been split
	}
	g.requireShape(v, count, int(bit(yields)))
	result, first := mir.NoVReg, 0
	if yields {
		result, first = g.allResults(v, either(row.has(yieldsMask), maskType, g.Signature(v).Results[0].Type))[0], row.firstInput()
	}
	c := g.sortArguments(v, in, first)
	w := g.widthFor(v, row, &c, first)
	if row.has(lanewise) && w < w128 {
		return false // MMX's has the same name
	}
	g.require(v, g.needs(in.op, w))
	if c.mask != ir.NoValue {
		g.require(v, evexNeeds(row, w))
	}
	if c.indices != ir.NoValue {
		g.selectGather(v, in.op, w, result, &c)
	} else {
		g.selectRowCall(v, in.op, w, result, &c)
	}
	return true
}

func (g *generator) selectRowCall(v ir.Value, op mir.Opcode, w width, result mir.VReg, c *rowCall) {
	row, rounding := &instructions[op], g.roundingOf(v, op, w, c.rounding)
	// A scalar instruction takes its other lanes from the first input, so here it does not commute.
	if c.address < 0 && rounding == isa.AsUsual && (row.has(lanewise) || !row.has(commutes)) {
		g.apply(op, w, result, c.inputs[:c.count], append(c.immediates, c.implicit...)...)
	} else {
		var inputs []input
		for i, x := range c.inputs[:c.count] {
			if i == c.address {
				inputs = append(inputs, g.address(x))
			} else {
				inputs = append(inputs, g.use(x))
			}
		}
		in := g.emit(op, w, result, slices.Concat(inputs, c.immediates, c.implicit)...)
		in.Aux, in.Flags = in.Aux|uint64(withRounding(rounding)), in.Flags&^mir.Commutes
		for i := range g.Code.Operands(in) {
			g.Code.Operands(in)[i].Role &^= mir.MayBeSlot
		}
	}
	switch emitted := g.Emitted(); {
	case op == opVzeroupper || op == opVzeroall:
		emitted[len(emitted)-1].Clobbers = vectorRegs
	case c.mask == ir.NoValue || g.isAllOnesMask(c.mask):
	case c.others == ir.NoValue || g.IsZero(c.others) || g.IsUndefined(c.others):
		g.maskLast(g.use(c.mask), unused, c.zero || c.others != ir.NoValue)
	default:
		g.maskLast(g.use(c.mask), g.use(c.others), false)
	}
}

// roundingOf reads the argument that holds _MM_FROUND_CUR_DIRECTION, or else _MM_FROUND_NO_EXC and a direction.
func (g *generator) roundingOf(v ir.Value, op mir.Opcode, w width, argument int64) isa.Rounding {
	const current, quiet = 4, 8
	switch row := &instructions[op]; {
	case argument == current:
		return isa.AsUsual
	case row.has(lanewise) && w != w512:
	case row.has(rounds) && argument&^3 == quiet:
		return isa.ToNearest + isa.Rounding(argument&3)
	case row.has(quiets) && argument&^current == quiet:
		return isa.Quietly
	}
	g.Refuse("llvm.%s cannot have the rounding %d", g.Call(v).Intrinsic, argument)
	return isa.AsUsual
}

// selectGather selects a gather or a scatter, which uses up its mask.
func (g *generator) selectGather(v ir.Value, op mir.Opcode, w width, result mir.VReg, c *rowCall) {
	if c.scale != 1 && c.scale != 2 && c.scale != 4 && c.scale != 8 {
		g.Refuse("the scale of llvm.%s must be 1, 2, 4 or 8", g.Call(v).Intrinsic)
	}
	base := c.inputs[c.address]
	place := at(g.AsmAddress(base), 0)
	if place.Kind == mir.KindLeaf && !g.absolute {
		place = at(g.Use(base), 0)
	}
	place.index, place.scale = g.Reg(c.indices), uint8(c.scale)
	var inputs []input
	if result != mir.NoVReg {
		inputs = append(inputs, g.consume(either(g.isAllOnesMask(c.mask), g.Zero(g.Type(c.others)), c.others)), place)
	} else {
		inputs = append(inputs, place, g.use(c.inputs[1]))
	}
	k := g.Temp(maskType)
	if g.isAllOnesMask(c.mask) {
		g.bitsToMask(k, c.mask)
	} else {
		k = g.Reg(c.mask)
	}
	d := g.start(w)
	g.addPart(op, w, result, inputs)
	d.shape |= masked
	if result != mir.NoVReg {
		d.operands[0].Role |= mir.Early // it must not be the indices
	}
	d.operands = append(d.operands, mir.Def(g.Temp(maskType)).TiedTo(len(d.operands)+1), mir.Use(k))
	g.finish(op)
}
