package arm64

import (
	"github.com/gollc/gollc/internal/backend/arm64/isa"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/mc"
)

// fuse applies one fusion to an instruction, if any fits.
func (f *fuser) fuse(in *mir.Instr) bool {
	s, ok := f.stepOf(in)
	if !ok {
		return false
	}
	if shapeOf(s.result) <= isa.RegX {
		return f.extendLane(in, s)
	}
	return f.stayInVectors(in, s) || f.takeLane(in, s) || f.takeUpperHalves(in, s) || f.fillUpperHalf(in, s) ||
		f.accumulate(in, s) || f.widenDistance(in, s) || f.narrowResult(in, s) || f.addPairs(in, s) || f.absorbNot(in, s)
}

// isLaneCopy reports whether s copies one lane to a scalar, or to every lane of a vector.
func (s *step) isLaneCopy() bool {
	return (s.row == isa.DUP || s.row == isa.MOV) && !s.isTied() && shapeOf(s.in[0]).IsLane() && shapeOf(s.result) > isa.RegX
}

// mul x, (dup y[i])  =>  mul x, y[i]
func (f *fuser) takeLane(in *mir.Instr, s step) bool {
	if s.row == isa.FMADD || s.row == isa.FMSUB {
		if _, once := f.source(s.in[2]); !once {
			return false
		}
		s = newStep(either(s.row == isa.FMADD, isa.FMLA, isa.FMLS), s.result, s.in[0], s.in[1]).onto(s.in[2])
	}
	if s.count != 2 {
		return false
	}
	for range 2 { // every row that can take a lane is a product
		// A copy to a scalar clears the other lanes, and a vector may be relying on that.
		if spread := f.maker(s.in[1]); spread.isLaneCopy() && (shapeOf(spread.result).IsVector() || shapeOf(spread.result) == shapeOf(s.in[1])) {
			fused, d, factor := s, detailOf(spread.in[0]), shapeOf(s.in[1])
			shape := d.Shape()
			if shape == isa.LaneS && factor.LaneBits() < 32 { // the group of a dot product
				shape = either(factor.LaneBits() == 8, isa.Lane4B, isa.Lane2H)
			}
			fused.in[1] = modified(as(spread.in[0], shape), isa.Unmodified, d.Number())
			if (shape > isa.LaneD || shape.LaneBits() == factor.LaneBits()) && f.replace(in, "take-lane", fused) {
				return true
			}
		}
		s.in[0], s.in[1] = s.in[1], s.in[0]
		if s.row == isa.USDOT {
			s.row = isa.SUDOT
		}
	}
	return false
}

// upperHalfOf returns the register whose upper half holds the low half of o, and whether finding
// that saves a move. A constant or a splat is its own.
func (f *fuser) upperHalfOf(o mir.Operand) (whole mir.Operand, saves, ok bool) {
	s := f.maker(o)
	switch from := s.in[0]; {
	case s.row == isa.EXT && shapeOf(from) == isa.Vec16B && s.in[2].Imm == 8, s.isLaneCopy() && detailOf(from) == isa.Detailed(isa.LaneD, 0, 1):
		return as(from, shapeOf(o).Whole()), true, true
	case s.row == isa.DUP || s.row == isa.MOVI || s.row == isa.MVNI:
		shape := shapeOf(s.result)
		return as(o, shapeOf(o).Whole()), false, shape.IsVector() && shape == shape.Whole()
	}
	return o, false, false
}

// umull (upper half of x), (upper half of y)  =>  umull2 x, y
func (f *fuser) takeUpperHalves(in *mir.Instr, s step) bool {
	saved := false
	for i, o := range s.in[:s.count] {
		if shape := shapeOf(o); shape.IsVector() && shape != shape.Whole() {
			whole, saves, ok := f.upperHalfOf(o)
			if !ok {
				return false
			}
			s.in[i], saved = whole, saved || saves
		}
	}
	if !saved {
		return false
	}
	row, ok := isa.Upper(s.row)
	s.row = row
	return ok && f.replace(in, "take-upper-halves", s)
}

// zip1.2d x, (xtn y)  =>  xtn2 x, y
func (f *fuser) fillUpperHalf(in *mir.Instr, s step) bool {
	low, high := s.in[0], s.in[1]
	switch {
	case s.row == isa.ZIP1 && shapeOf(s.result) == isa.Vec2D:
	case s.row == isa.MOV && detailOf(s.result) == isa.Detailed(isa.LaneD, 0, 1) && detailOf(low) == isa.Detail(isa.LaneD):
		low, high = s.old, low
	default:
		return false
	}
	first, second := f.onlyMaker(low), f.onlyMaker(high)
	half := shapeOf(second.result)
	row, ok := isa.Upper(second.row)
	if !ok || !half.IsVector() || half == half.Whole() || second.isTied() {
		return false
	}
	result := as(s.result, half.Whole())
	if first.row == isa.XTN && second.row == isa.XTN && shapeOf(first.result) == half {
		return f.replace(in, "fill-upper-half", newStep(isa.UZP1, result, as(first.in[0], half.Whole()), as(second.in[0], half.Whole())))
	}
	return f.replace(in, "fill-upper-half", newStep(row, result, second.in[:second.count]...).onto(low))
}

// composition says that one row does the work of a second applied to the result of a first.
type composition struct{ second, first, both mc.Opcode }

// composed looks up two rows. If either works on an upper half, so does the answer.
func composed(table []composition, second, first mc.Opcode) (mc.Opcode, bool) {
	for _, c := range table {
		if c.second == isa.Lower(second) && c.first == isa.Lower(first) {
			if c.second != second || c.first != first {
				return isa.Upper(c.both)
			}
			return c.both, true
		}
	}
	return 0, false
}

var accumulations = []composition{
	{isa.ADD, isa.MUL, isa.MLA}, {isa.SUB, isa.MUL, isa.MLS},
	{isa.ADD, isa.SMULL, isa.SMLAL}, {isa.ADD, isa.UMULL, isa.UMLAL}, {isa.SUB, isa.SMULL, isa.SMLSL}, {isa.SUB, isa.UMULL, isa.UMLSL},
	{isa.SQADD, isa.SQDMULL, isa.SQDMLAL}, {isa.SQSUB, isa.SQDMULL, isa.SQDMLSL},
	{isa.ADD, isa.SABD, isa.SABA}, {isa.ADD, isa.UABD, isa.UABA}, {isa.ADD, isa.SABDL, isa.SABAL}, {isa.ADD, isa.UABDL, isa.UABAL},
	{isa.ADD, isa.SADDLP, isa.SADALP}, {isa.ADD, isa.UADDLP, isa.UADALP},
	{isa.ADD, isa.SSHR, isa.SSRA}, {isa.ADD, isa.USHR, isa.USRA}, {isa.ADD, isa.SRSHR, isa.SRSRA}, {isa.ADD, isa.URSHR, isa.URSRA},
}

// add x, (mul y, z)  =>  mla x, y, z
func (f *fuser) accumulate(in *mir.Instr, s step) bool {
	commutes := s.row == isa.ADD || s.row == isa.SQADD
	if !commutes && s.row != isa.SUB && s.row != isa.SQSUB {
		return false
	}
	for range either(commutes, 2, 1) {
		term := f.onlyMaker(s.in[1])
		row, ok := composed(accumulations, s.row, term.row)
		if shape := shapeOf(term.result); ok && shape.LaneBits() == shapeOf(s.result).LaneBits() &&
			f.replace(in, "accumulate", newStep(row, as(s.result, shape), term.in[:term.count]...).onto(s.in[0])) {
			return true
		}
		s.in[0], s.in[1] = s.in[1], s.in[0]
	}
	return false
}

// A distance is never negative, whatever the signs of its ends.
var longDistances = []composition{
	{isa.USHLL, isa.SABD, isa.SABDL}, {isa.USHLL, isa.UABD, isa.UABDL}, {isa.UADDW, isa.SABD, isa.SABAL}, {isa.UADDW, isa.UABD, isa.UABAL},
}

// ushll (uabd x, y), 0  =>  uabdl x, y
func (f *fuser) widenDistance(in *mir.Instr, s step) bool {
	narrow, sum := s.in[0], mir.Operand{}
	if isa.Lower(s.row) == isa.UADDW {
		narrow, sum = s.in[1], s.in[0]
	} else if isa.Lower(s.row) != isa.USHLL || s.in[1].Imm != 0 {
		return false
	}
	distance, shape := f.maker(narrow), shapeOf(narrow)
	row, ok := composed(longDistances, s.row, distance.row)
	return ok && shapeOf(distance.result).LaneBits() == shape.LaneBits() &&
		f.replace(in, "widen-distance", newStep(row, s.result, as(distance.in[0], shape), as(distance.in[1], shape)).onto(sum))
}

var (
	narrowedShifts = []composition{
		{isa.XTN, isa.SRSHR, isa.RSHRN}, {isa.XTN, isa.URSHR, isa.RSHRN},
		{isa.SQXTN, isa.SSHR, isa.SQSHRN}, {isa.SQXTN, isa.SRSHR, isa.SQRSHRN}, {isa.UQXTN, isa.USHR, isa.UQSHRN},
		{isa.UQXTN, isa.URSHR, isa.UQRSHRN}, {isa.SQXTUN, isa.SSHR, isa.SQSHRUN}, {isa.SQXTUN, isa.SRSHR, isa.SQRSHRUN},
	}
	highHalves = []composition{{isa.SHRN, isa.ADD, isa.ADDHN}, {isa.SHRN, isa.SUB, isa.SUBHN}}
)

// sqxtn (sshr x, n)  =>  sqshrn x, n
// shrn (add x, y), half the width  =>  addhn x, y
func (f *fuser) narrowResult(in *mir.Instr, s step) bool {
	table := narrowedShifts
	if s.count == 2 && s.in[1].Kind == mir.KindImm && int(s.in[1].Imm) == shapeOf(s.result).LaneBits() {
		table = highHalves
	} else if s.count != 1 {
		return false
	}
	wide := f.onlyMaker(s.in[0])
	row, ok := composed(table, s.row, wide.row)
	return ok && shapeOf(wide.result) == shapeOf(s.in[0]) && f.replace(in, "narrow-result", newStep(row, s.result, wide.in[:2]...).onto(s.old))
}

// add (uzp1 x, y), (uzp2 x, y)  =>  addp x, y
// fadd x[0], x[1]               =>  faddp x
func (f *fuser) addPairs(in *mir.Instr, s step) bool {
	var row mc.Opcode
	for _, r := range reductions {
		if r.lanewise == s.row {
			row = r.pairwise
		}
	}
	if row == 0 {
		return false
	}
	shape := shapeOf(s.result)
	for range 2 {
		odd, even := f.maker(s.in[1]), f.maker(s.in[0])
		first, _ := f.source(s.in[0])
		vector, _ := f.source(odd.in[0])
		_, isUpper, _ := f.upperHalfOf(s.in[1])
		switch isSecond := odd.isLaneCopy() && detailOf(odd.in[0]) == isa.Detailed(isa.Lane(shape.LaneBits()), 0, 1) || isUpper && shape == isa.RegD; {
		case !shape.IsVector() && isSecond && first.ID == vector.ID:
			two := [...]isa.Shape{isa.Vec2H, isa.Vec2S, isa.Vec2D}[log2Bytes(shape.LaneBits())-1]
			return f.replace(in, "add-pairs", newStep(row, s.result, as(vector, two)))
		case isUnzip(even.row, odd.row, shapeOf(odd.result)) && even.in == odd.in && shape.IsVector() && shapeOf(odd.result).LaneBits() == shape.LaneBits():
			return f.replace(in, "add-pairs", newStep(row, as(s.result, shapeOf(odd.result)), odd.in[:2]...))
		}
		s.in[0], s.in[1] = s.in[1], s.in[0]
	}
	return false
}

// and x, (mvn y)  =>  bic x, y
func (f *fuser) absorbNot(in *mir.Instr, s step) bool {
	if s.row != isa.AND && s.row != isa.ORR && s.row != isa.BIC || s.isTied() || s.count != 2 {
		return false
	}
	for range either(s.row == isa.BIC, 1, 2) {
		if not := f.maker(s.in[1]); not.row == isa.MVN && shapeOf(not.result) == shapeOf(s.result) {
			return f.replace(in, "absorb-not", newStep(either(s.row == isa.ORR, isa.ORN, either(s.row == isa.AND, isa.BIC, isa.AND)), s.result, s.in[0], not.in[0]))
		}
		s.in[0], s.in[1] = s.in[1], s.in[0]
	}
	return false
}

// improveBlend absorbs the inversion of a mask, and prefers the input that is where the result must be.
func (f *fuser) improveBlend(in *mir.Instr) {
	if not := f.maker(f.Operands(in)[1]); not.row == isa.MVN && shapeOf(not.result) == isa.Vec16B && f.allow("absorb-not") {
		swapped := f.Clone(*in)
		o := f.Operands(&swapped)
		o[1], o[2], o[3], o[0].Tie = not.in[0], o[3], o[2], [...]uint8{1: 1, 3, 2}[o[0].Tie]
		f.become(in, swapped)
	}
	o := f.Operands(in)
	for i := 1; i < len(o); i++ {
		if v := f.values[o[i].ID]; v.home != 0 && v.home == f.values[o[0].ID].home && v.uses == 1 {
			o[0].Tie = uint8(i)
		}
	}
}

// isUnzip reports whether two rows take the even and the odd lanes.
func isUnzip(even, odd mc.Opcode, shape isa.Shape) bool {
	return even == isa.UZP1 && odd == isa.UZP2 || even == isa.ZIP1 && odd == isa.ZIP2 && (shape == isa.Vec2S || shape == isa.Vec2D)
}

// laneIn returns the lane that a general register was moved from, as a lane of the given width.
func (f *fuser) laneIn(general mir.Operand, width int) (mir.Operand, bool) {
	s := f.maker(general)
	from := detailOf(s.in[0])
	if shapeOf(general) > isa.RegX || detailOf(general).Modifier() != isa.Unmodified || from.Shape() <= isa.RegX ||
		s.row != isa.FMOV && s.row != isa.MOV && s.row != isa.UMOV || s.in[0].Kind != mir.KindReg {
		return general, false
	}
	own := from.Shape().LaneBits()
	return lane(s.in[0], width, from.Number()*own/width), width <= own
}

// stayInVectors saves a trip through a general register.
func (f *fuser) stayInVectors(in *mir.Instr, s step) bool {
	if s.count != 1 || shapeOf(s.in[0]) > isa.RegX {
		return false
	}
	shape, converts := shapeOf(s.result), s.row == isa.SCVTF || s.row == isa.UCVTF
	width := shape.LaneBits()
	if s.row == isa.FMOV && in.Aux != 0 {
		width = int(in.Aux)
	}
	switch from, inLane := f.laneIn(s.in[0], width); {
	case converts && (shapeOf(s.in[0]) != either(width == 64, isa.RegX, isa.RegW) || width < 32):
	case !inLane && (converts || s.row == isa.FMOV && in.Aux != 0):
		if f.makeInVector(s.in[0], isa.Scalar(width)) {
			s.in[0] = as(s.in[0], isa.Scalar(width))
			f.become(in, f.NewInstr(either(converts, in.Op, mir.Copy), 0, s.result, s.in[0]))
			return true
		}
	case !inLane:
	case converts:
		s.in[0] = as(from, shape)
		return detailOf(from).Number() == 0 && f.replace(in, "stay-in-vectors", s)
	case s.row == isa.FMOV && detailOf(from).Number() == 0 && in.Aux != 0:
		if f.allow("stay-in-vectors") {
			f.become(in, f.NewInstr(mir.Copy, 0, mir.Def(s.result.VReg()), mir.Use(from.VReg())))
			return true
		}
	case s.row == isa.FMOV:
		return f.replace(in, "stay-in-vectors", newStep(isa.MOV, as(s.result, isa.Scalar(width)), from))
	case s.row == isa.DUP || s.row == isa.MOV:
		s.in[0] = from
		return f.replace(in, "stay-in-vectors", s)
	}
	return false
}

// makeInVector has a load or a conversion, which has one user, give its result in a vector register instead.
func (f *fuser) makeInVector(o mir.Operand, shape isa.Shape) bool {
	if o.Kind != mir.KindReg || f.values[o.ID].uses != 1 || f.values[o.ID].def == 0 {
		return false
	}
	maker := &f.out[f.values[o.ID].def-1]
	operands := f.Operands(maker)
	loads := maker.Op == opLoad && 8*access(maker.Aux).size() == shape.LaneBits() && operands[0].ID == o.ID && access(maker.Aux)&isVolatile == 0
	converts := (rowOf(maker) == isa.FCVTZS || rowOf(maker) == isa.FCVTZU) && shapeOf(operands[1]) == shape &&
		shapeOf(operands[0]) == either(shape == isa.RegD, isa.RegX, isa.RegW) && shape >= isa.RegS
	if !loads && !converts || !f.allow("stay-in-vectors") {
		return false
	}
	f.VRegs[o.ID].Class, operands[0] = classFloat, as(operands[0], shape)
	if loads {
		maker.Aux &^= uint64(signExtends)
	}
	return true
}

// storeFromVector stores the first lane of a vector straight from there.
func (f *fuser) storeFromVector(in *mir.Instr) {
	o, width := f.Operands(in), 8*access(in.Aux).size()
	if from, ok := f.laneIn(o[0], width); ok && detailOf(from).Number() == 0 && access(in.Aux)&isVolatile == 0 && f.allow("stay-in-vectors") {
		direct := f.Clone(*in)
		f.Operands(&direct)[0] = as(from, isa.Scalar(width))
		f.become(in, direct)
	}
}

// sxth (umov x[i])  =>  smov x[i]
func (f *fuser) extendLane(in *mir.Instr, s step) bool {
	if s.row != isa.SXTB && s.row != isa.SXTH && s.row != isa.SXTW {
		return false
	}
	from, ok := f.laneIn(s.in[0], 8<<(s.row-isa.SXTB))
	return ok && f.replace(in, "extend-lane", newStep(isa.SMOV, s.result, from))
}
