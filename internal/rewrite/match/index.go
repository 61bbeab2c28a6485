package match

import (
	"math/bits"
	"slices"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite"
)

// index sifts the rules of one opcode twice. It holds a set of them for each kind of first operand,
// second operand, and third operand or predicate; and for each rule, the features that it needs.
type index struct {
	entries []entry
	words   uint32             // of each set
	sets    []uint64           // with a bit for each entry
	setFor  [3][numKeys]uint32 // where each set starts
}

// entry is a rule, with the operands of its root as written or turned round.
type entry struct {
	rule   *Rule
	needs  features
	turned bool
}

func compares(op ir.Op) bool { return op == ir.OpICmp || op == ir.OpFCmp }

// key is what the index knows of an operand: its opcode, or one of these numbers.
type key uint8

const (
	keyZero = key(ir.FirstTargetOp) + 1 + iota
	keyOne
	keyOnes
	keyTrue // both of the last two
	numKeys
)

func keyOf(n *ir.Node) key {
	if n.Op != ir.OpConst {
		return key(min(n.Op, ir.FirstTargetOp))
	}
	return keyOfNumber(n)
}

func keyOfNumber(n *ir.Node) key {
	switch {
	case n.Aux == 0:
		return keyZero
	case n.Aux == 1 && n.Type.Elem() == ir.I1:
		return keyTrue
	case n.Aux == 1:
		return keyOne
	case n.Aux&(n.Aux+1) == 0 && n.Aux == n.Type.Mask():
		return keyOnes
	}
	return key(ir.OpConst)
}

// features is a set of things that are true of a node. It may claim more than is so. From bit 0 it
// holds the root's flags, then Traits, these, and a hash of the opcodes of the operands' operands.
type features uint64

const (
	traitsShift = 16

	isInstruction features = 1 << (24 + iota) // so that a result may be made
	equalOperands                             // the first two
	repeats                                   // some value comes twice among the operands and theirs
	operandBelow                              // an operand is also one of another operand
	usedOnce                                  // the first operand; the next two bits are for the others
)

func belowOperand(i int, op ir.Op) features {
	if op == ir.OpWideConst || op == ir.OpAggregate {
		op = ir.OpConst
	}
	return 1 << (32 + (int(op)+11*i)%32)
}

// comparesBy is the feature of an operand that is an icmp. It outlasts swapping, inverting and moving the bound by one.
// It shares the hash of opcodes that are rare there.
func comparesBy(i int, p ir.Pred) features {
	switch {
	case p.IsEquality():
		return belowOperand(i, ir.OpFPExt)
	case p.IsSigned():
		return belowOperand(i, ir.OpFPToSI)
	}
	return belowOperand(i, ir.OpFPToUI)
}

func featuresOf(e *rewrite.Engine, n *ir.Node, args []ir.Value, v ir.Value) features {
	has := features(n.Flags) | features(Simplifies)<<traitsShift
	if v != ir.NoValue {
		has |= isInstruction
	}
	if e.Thorough {
		has |= features(provableFlags)
	}
	var seen uint64
	see := func(v ir.Value, op ir.Op) {
		if seen>>(v%64)&1 != 0 || op == ir.OpAggregate || op == ir.OpWideConst {
			has |= repeats
		}
		seen |= 1 << (v % 64)
	}
	for i, arg := range args {
		op := e.Op(arg)
		see(arg, op)
		if e.HasOneUse(arg) || e.IgnoreProfit {
			has |= usedOnce << i
		}
		if op < ir.OpAdd || op == ir.OpPhi || !op.IsPure() || len(e.Args(arg)) > 3 {
			continue
		}
		if op == ir.OpICmp {
			has |= comparesBy(i, e.Node(arg).Pred())
		}
		for _, x := range e.Args(arg) {
			inner := e.Op(x)
			see(x, inner)
			if slices.Contains(args, x) || inner == ir.OpAggregate || inner == ir.OpWideConst {
				has |= operandBelow
			}
			has |= belowOperand(i, inner)
		}
	}
	if e.Type(args[len(args)-1]).Elem() == ir.I1 {
		has |= features(OnBooleans) << traitsShift
	}
	if len(args) > 1 {
		if has&repeats != 0 && rewrite.SameValue(e.Func, args[0], args[1]) {
			has |= equalOperands
		}
		has |= features(traitsOfConstant(e.Node(args[1]))) << traitsShift
	}
	return has
}

func traitsOfConstant(n *ir.Node) (traits Traits) {
	if n.Op == ir.OpAggregate {
		return ByPowerOf2
	}
	if n.Op != ir.OpConst {
		return 0
	}
	width := n.Type.Bits()
	signBit := uint64(1) << ((width - 1) & 63)
	if bits.OnesCount64(n.Aux) == 1 {
		traits |= ByPowerOf2
	}
	if n.Aux == signBit {
		traits |= BySignBit
	}
	if n.Aux == signBit-1 {
		traits |= ByMaxInt
	}
	if n.Aux+1 == uint64(width) {
		traits |= ByLastShift
	}
	return traits
}

func (t *Table) newIndex(op ir.Op) *index {
	x := &index{}
	for i := range t.Rules {
		if root := t.Rules[i].pattern(); root.op(t) == op {
			x.entries = append(x.entries, entry{rule: &t.Rules[i]})
			if root.mode()&(Commutes|Inverts) != 0 {
				x.entries = append(x.entries, entry{rule: &t.Rules[i], turned: true})
			}
		}
	}
	// The first three sets hold the entries that take any key.
	x.words = uint32(len(x.entries)+63) / 64
	x.sets = make([]uint64, 3*x.words, 32*x.words)
	for i := range x.entries {
		x.add(t, i)
	}
	for position := range uint32(3) {
		for k, set := range &x.setFor[position] {
			if set == 0 {
				x.setFor[position][k] = position * x.words
			}
			for w := uint32(0); set != 0 && w < x.words; w++ {
				x.sets[set+w] |= x.sets[position*x.words+w]
			}
		}
	}
	return x
}

func (x *index) add(t *Table, i int) {
	entry := &x.entries[i]
	var terms [MaxTerms]patternCode
	for n, code := 0, entry.rule.pattern(); code != ""; n, code = n+1, code.next() {
		terms[n] = code
	}
	root := terms[0]
	entry.needs = features(root.flags()) | features(entry.rule.traits()&^(Simplifies|Counted|SplatsOnly))<<traitsShift
	if entry.rule.traits()&Simplifies == 0 {
		entry.needs |= isInstruction
	}
	var operands, near termSet // and with theirs
	for position, k := range operandOrder(root.mode(), entry.turned) {
		var buffer [8]key
		keys := buffer[:0]
		if operand := root.operand(k); operand != 0 {
			keys = t.appendKeys(keys, terms[operand])
			operands |= 1 << operand
			near |= 1<<operand | entry.requireBelow(t, &terms, terms[operand], position)
		} else if p := ir.Pred(root.aux()); compares(root.op(t)) && root.mode()&FixedAux != 0 {
			if entry.turned {
				p = p.Swapped()
			}
			keys = append(keys, key(p))
		}
		x.include(i, position, keys)
	}
	entry.requireRepeats(&terms, operands, near)
}

// requireRepeats adds what follows from a value that comes twice near the root.
func (entry *entry) requireRepeats(terms *[MaxTerms]patternCode, operands, near termSet) {
	root := terms[0]
	for rest := near; rest != 0; rest &= rest - 1 {
		second := uint8(rest.first())
		if terms[second].form() != Same || !near.has(terms[second].sameAs()) {
			continue
		}
		first := terms[second].sameAs()
		entry.needs |= repeats
		if first == root.operand(0) && second == root.operand(1) && root.mode()&Inverts == 0 {
			entry.needs |= equalOperands
		} else if operands.has(first) != operands.has(second) && terms[first].form() == Any {
			entry.needs |= operandBelow
		}
	}
}

// requireBelow adds what an operand of the root needs of its own operands, and returns those.
func (entry *entry) requireBelow(t *Table, terms *[MaxTerms]patternCode, operand patternCode, position int) (below termSet) {
	if operand.form() != Operation {
		return 0
	}
	if operand.mode()&Once != 0 {
		entry.needs |= usedOnce << position
	}
	if operand.op(t) == ir.OpICmp && operand.mode()&FixedAux != 0 {
		entry.needs |= comparesBy(position, ir.Pred(operand.aux()))
	}
	for k := range uint8(3) {
		i := operand.operand(k)
		switch form := terms[i].form(); {
		case i == 0:
		case form == Operation:
			entry.needs |= belowOperand(position, terms[i].op(t))
		case form >= Constant:
			entry.needs |= belowOperand(position, ir.OpConst)
		}
		below |= 1 << i
	}
	return below &^ 1
}

// include puts an entry in the sets for some keys, or for all if there are none.
func (x *index) include(entry, position int, keys []key) {
	word, bit := uint32(entry/64), uint64(1)<<(entry%64)
	if len(keys) == 0 {
		x.sets[uint32(position)*x.words+word] |= bit
	}
	for _, k := range keys {
		set := &x.setFor[position][k]
		if *set == 0 {
			*set, x.sets = uint32(len(x.sets)), append(x.sets, make([]uint64, x.words)...)
		}
		x.sets[*set+word] |= bit
	}
}

// appendKeys lists the keys that a term takes, or none if it takes all.
func (t *Table) appendKeys(keys []key, term patternCode) []key {
	switch form := term.form(); {
	case form == Operation:
		return append(keys, key(term.op(t)))
	case form == Small && term.small() == 0:
		return append(keys, keyZero)
	case form == Small && term.small() == 1:
		return append(keys, keyOne, keyTrue)
	case form == Small:
		return append(keys, keyOnes, keyTrue, key(ir.OpWideConst))
	case form >= Constant:
		return append(keys, keyZero, keyOne, keyOnes, keyTrue, key(ir.OpConst), key(ir.OpWideConst), key(ir.OpAggregate))
	}
	return keys
}
