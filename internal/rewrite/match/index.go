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
	if n.Op != ir.OpConst {
		return ByPowerOf2 * Traits(truth(n.Op == ir.OpAggregate))
	}
	width := n.Type.Bits()
	return ByPowerOf2*Traits(truth(bits.OnesCount64(n.Aux) == 1)) | BySignBit*Traits(truth(n.Aux == 1<<((width-1)&63))) |
		ByMaxInt*Traits(truth(n.Aux+1 == 1<<((width-1)&63))) | ByLastShift*Traits(truth(n.Aux+1 == uint64(width)))
}

func (t *Table) newIndex(op ir.Op) *index {
	x := &index{}
	for i := range t.Rules {
		if root := t.Rules[i].Code[HeaderSize:]; t.Ops[root[1]] == op {
			x.entries = append(x.entries, entry{rule: &t.Rules[i]})
			if Mode(root[2])&(Commutes|Inverts) != 0 {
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
	var terms [MaxTerms]string
	for n, code := 0, entry.rule.Code[HeaderSize:][:entry.rule.Code[0]]; code != ""; n, code = n+1, code[termSizes[code[0]]:] {
		terms[n] = code
	}
	root := terms[0]
	entry.needs = features(twoBytes(root[3:])) | features(entry.rule.traits()&^(Simplifies|Counted|SplatsOnly))<<traitsShift
	if entry.rule.traits()&Simplifies == 0 {
		entry.needs |= isInstruction
	}
	var operands, near termSet // and with theirs
	for position, k := range operandOrder(Mode(root[2]), entry.turned) {
		var buffer [8]key
		keys := buffer[:0]
		if operand := root[6+k]; operand != 0 {
			keys = t.appendKeys(keys, terms[operand])
			operands |= 1 << operand
			near |= 1<<operand | entry.requireBelow(t, &terms, terms[operand], position)
		} else if p := ir.Pred(root[5]); compares(t.Ops[root[1]]) && Mode(root[2])&FixedAux != 0 {
			keys = append(keys, key([...]ir.Pred{p, p.Swapped()}[truth(entry.turned)]))
		}
		x.include(i, position, keys)
	}
	for rest := near; rest != 0; rest &= rest - 1 {
		if term := terms[rest.first()]; Form(term[0]) == Same && near>>term[1]&1 != 0 {
			entry.needs |= repeats
			if term[1] == root[6] && rest.first() == int(root[7]) && Mode(root[2])&Inverts == 0 {
				entry.needs |= equalOperands
			} else if operands>>term[1]&1 != operands>>rest.first()&1 && Form(terms[term[1]][0]) == Any {
				entry.needs |= operandBelow
			}
		}
	}
}

// requireBelow adds what an operand of the root needs of its own operands, and returns those.
func (entry *entry) requireBelow(t *Table, terms *[MaxTerms]string, operand string, position int) (below termSet) {
	if Form(operand[0]) != Operation {
		return 0
	}
	if Mode(operand[2])&Once != 0 {
		entry.needs |= usedOnce << position
	}
	if t.Ops[operand[1]] == ir.OpICmp && Mode(operand[2])&FixedAux != 0 {
		entry.needs |= comparesBy(position, ir.Pred(operand[5]))
	}
	for _, i := range []byte(operand[6:PatternSize]) {
		switch form := Form(terms[i][0]); {
		case i == 0:
		case form == Operation:
			entry.needs |= belowOperand(position, t.Ops[terms[i][1]])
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
func (t *Table) appendKeys(keys []key, term string) []key {
	switch form := Form(term[0]); {
	case form == Operation:
		return append(keys, key(t.Ops[term[1]]))
	case form == Small && term[1] == 0:
		return append(keys, keyZero)
	case form == Small && term[1] == 1:
		return append(keys, keyOne, keyTrue)
	case form == Small:
		return append(keys, keyOnes, keyTrue, key(ir.OpWideConst))
	case form >= Constant:
		return append(keys, keyZero, keyOne, keyOnes, keyTrue, key(ir.OpConst), key(ir.OpWideConst), key(ir.OpAggregate))
	}
	return keys
}
