package x86

import (
	"slices"

	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// ymmHalf is one half, 0 or 1, of a ymm value.
type ymmHalf struct {
	source ir.Value
	half   int
}

// laneSource follows a lane of the shuffle v back through the shuffles that only v needs. The
// builder merges more than two inputs by such a chain, on the first argument.
func (g *generator) laneSource(v ir.Value, lane int) (source ir.Value, from int) {
	const maxChain = 4
	for range maxChain {
		mask := g.Indices(v)
		if mask[lane] < 0 {
			return ir.NoValue, 0
		}
		arg := int(mask[lane]) / len(mask)
		if v, lane = g.Arg(v, arg), int(mask[lane])%len(mask); arg != 0 || !g.isInnerShuffle(v) {
			break
		}
	}
	return v, lane
}

func (g *generator) isInnerShuffle(v ir.Value) bool { return g.Op(v) == ir.OpShuffle && g.Local(v) }

// selectByteShuffle selects a ymm shuffle of any number of inputs. Each round brings a quarter to
// both halves of a register, and a vpshufb picks from it the bytes that the result needs.
func (g *generator) selectByteShuffle(v ir.Value) {
	const cleared = 0x80
	t := g.Type(v)
	size, perHalf := laneSizeOf(t).bytes(), t.Lanes()/2
	var quarters [2][]ymmHalf
	var picks []mir.PoolEntry
	for lane := range t.Lanes() {
		source, from := g.laneSource(v, lane)
		if source == ir.NoValue || g.IsUndefined(source) || g.IsZero(source) {
			continue
		}
		needed, q := &quarters[lane/perHalf], ymmHalf{source, from / perHalf}
		if !slices.Contains(*needed, q) {
			*needed = append(*needed, q)
		}
		round := slices.Index(*needed, q)
		if round == len(picks) {
			picks = append(picks, g.Image(g.Const(filling(w256, ir.I8), cleared)))
		}
		for i := range size {
			picks[round].Bytes[lane*size+i] = byte(from%perHalf*size + i)
		}
	}
	result := unused
	for round, pick := range picks {
		picked := g.compute(opPshufb, t, g.quartersInRound(t, quarters, round), g.pooled(pick))
		if result != unused {
			picked = g.compute(opPor, t, result, picked)
		}
		result = picked
	}
	if result == unused {
		result = g.zeroVector(t)
	}
	g.finishAs(v, result)
}

// quartersInRound returns a register with the quarter that each half of the result needs in a round.
func (g *generator) quartersInRound(t ir.Type, quarters [2][]ymmHalf, round int) input {
	var low, high ymmHalf
	switch {
	case round >= len(quarters[0]):
		high = quarters[1][round]
		low = ymmHalf{high.source, 0}
	case round >= len(quarters[1]):
		low = quarters[0][round]
		high = ymmHalf{low.source, 1}
	default:
		low, high = quarters[0][round], quarters[1][round]
	}
	second := 2 * int(bit(high.source != low.source))
	return g.joinQuarters(t, [...]input{g.use(low.source), g.use(high.source)}, low.half, second+high.half)
}
