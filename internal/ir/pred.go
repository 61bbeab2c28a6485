package ir

// Pred is the predicate of a comparison: the set of outcomes for which it holds.
type Pred uint8

// The bits of a predicate.
const (
	PredEqual Pred = 1 << iota
	PredGreater
	PredLess
	PredUnordered // of floats
	PredInt
	PredSigned // of integers; never set for EQ and NE
)

// The predicates of fcmp.
const (
	FFalse Pred = iota
	FOEQ
	FOGT
	FOGE
	FOLT
	FOLE
	FONE
	FORD
	FUNO
	FUEQ
	FUGT
	FUGE
	FULT
	FULE
	FUNE
	FTrue
)

// The predicates of icmp.
const (
	EQ  = PredInt | PredEqual
	NE  = PredInt | PredLess | PredGreater
	UGT = PredInt | PredGreater
	UGE = UGT | PredEqual
	ULT = PredInt | PredLess
	ULE = ULT | PredEqual
	SGT = UGT | PredSigned
	SGE = UGE | PredSigned
	SLT = ULT | PredSigned
	SLE = ULE | PredSigned
)

// IsInt reports whether p is a predicate of icmp.
func (p Pred) IsInt() bool { return p&PredInt != 0 }

// IsSigned reports whether p orders signed integers.
func (p Pred) IsSigned() bool { return p&PredSigned != 0 }

// IsEquality reports whether p is EQ or NE.
func (p Pred) IsEquality() bool { return p == EQ || p == NE }

// Unsigned returns p for unsigned integers.
func (p Pred) Unsigned() Pred { return p &^ PredSigned }

// Inverse returns the predicate that holds exactly when p does not.
func (p Pred) Inverse() Pred {
	if p.IsInt() {
		return p ^ (PredEqual | PredGreater | PredLess)
	}
	return p ^ FTrue
}

// Swapped returns the predicate that gives p's result with the operands exchanged.
func (p Pred) Swapped() Pred {
	if order := p & (PredLess | PredGreater); order == PredLess || order == PredGreater {
		return p ^ (PredLess | PredGreater)
	}
	return p
}

var predNames = [...]string{
	"false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult", "ule", "une", "true",
	EQ: "eq", NE: "ne", UGT: "ugt", UGE: "uge", ULT: "ult", ULE: "ule", SGT: "sgt", SGE: "sge", SLT: "slt", SLE: "sle",
}

func (p Pred) String() string { return predNames[p] }
