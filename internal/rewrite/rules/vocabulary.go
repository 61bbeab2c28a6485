package rules

import (
	"strings"

	"github.com/gollc/gollc/internal/ir"
)

// shape says how the types of an operation's operands relate to its own.
type shape uint8

const (
	uniform    shape = iota // all the same
	comparison              // a predicate and two of a type; gives a boolean
	selection               // a boolean and two of the result's type
	widening
	narrowing
	conversion // between integers and floats
	inRegister // a number of bits and one of the result's type
)

type operation struct {
	op     ir.Op
	goName string // without "Op"; rules write it in lower case
	shape  shape
	arity  int  // not counting a predicate or a number of bits
	kind   Kind // of the operands
}

var operations = []operation{
	{ir.OpAdd, "Add", uniform, 2, Int},
	{ir.OpSub, "Sub", uniform, 2, Int},
	{ir.OpMul, "Mul", uniform, 2, Int},
	{ir.OpUDiv, "UDiv", uniform, 2, Int},
	{ir.OpSDiv, "SDiv", uniform, 2, Int},
	{ir.OpURem, "URem", uniform, 2, Int},
	{ir.OpSRem, "SRem", uniform, 2, Int},
	{ir.OpShl, "Shl", uniform, 2, Int},
	{ir.OpLShr, "LShr", uniform, 2, Int},
	{ir.OpAShr, "AShr", uniform, 2, Int},
	{ir.OpAnd, "And", uniform, 2, Int},
	{ir.OpOr, "Or", uniform, 2, Int},
	{ir.OpXor, "Xor", uniform, 2, Int},
	{ir.OpAbs, "Abs", uniform, 1, Int},
	{ir.OpSMin, "SMin", uniform, 2, Int},
	{ir.OpSMax, "SMax", uniform, 2, Int},
	{ir.OpUMin, "UMin", uniform, 2, Int},
	{ir.OpUMax, "UMax", uniform, 2, Int},
	{ir.OpCtpop, "Ctpop", uniform, 1, Int},
	{ir.OpCtlz, "Ctlz", uniform, 1, Int},
	{ir.OpCttz, "Cttz", uniform, 1, Int},
	{ir.OpBSwap, "BSwap", uniform, 1, Int},
	{ir.OpBitReverse, "BitReverse", uniform, 1, Int},
	{ir.OpFShl, "FShl", uniform, 3, Int},
	{ir.OpFShr, "FShr", uniform, 3, Int},
	{ir.OpUAddSat, "UAddSat", uniform, 2, Int},
	{ir.OpUSubSat, "USubSat", uniform, 2, Int},
	{ir.OpSAddSat, "SAddSat", uniform, 2, Int},
	{ir.OpSSubSat, "SSubSat", uniform, 2, Int},
	{ir.OpMulHiU, "MulHiU", uniform, 2, Int},
	{ir.OpMulHiS, "MulHiS", uniform, 2, Int},
	{ir.OpFAdd, "FAdd", uniform, 2, Float},
	{ir.OpFSub, "FSub", uniform, 2, Float},
	{ir.OpFMul, "FMul", uniform, 2, Float},
	{ir.OpFDiv, "FDiv", uniform, 2, Float},
	{ir.OpFNeg, "FNeg", uniform, 1, Float},
	{ir.OpFAbs, "FAbs", uniform, 1, Float},
	{ir.OpSqrt, "Sqrt", uniform, 1, Float},
	{ir.OpCopySign, "CopySign", uniform, 2, Float},
	{ir.OpICmp, "ICmp", comparison, 2, IntOrPointer},
	{ir.OpFCmp, "FCmp", comparison, 2, Float},
	{ir.OpSelect, "Select", selection, 3, Any},
	{ir.OpZExt, "ZExt", widening, 1, Int},
	{ir.OpSExt, "SExt", widening, 1, Int},
	{ir.OpFPExt, "FPExt", widening, 1, Float},
	{ir.OpTrunc, "Trunc", narrowing, 1, Int},
	{ir.OpFPTrunc, "FPTrunc", narrowing, 1, Float},
	{ir.OpSIToFP, "SIToFP", conversion, 1, Int},
	{ir.OpUIToFP, "UIToFP", conversion, 1, Int},
	{ir.OpSExtInReg, "SExtInReg", inRegister, 1, Int},
}

func findOperation(name string) *operation {
	for i := range operations {
		if strings.ToLower(operations[i].goName) == name {
			return &operations[i]
		}
	}
	return nil
}

// flagNames holds the Go names of the flags, which rules write in lower case.
var flagNames = []struct {
	flag   ir.Flags
	goName string
}{
	{ir.NUW, "NUW"}, {ir.NSW, "NSW"}, {ir.Exact, "Exact"}, {ir.Disjoint, "Disjoint"}, {ir.NNeg, "NNeg"},
	{ir.SameSign, "SameSign"}, {ir.ZeroPoison, "ZeroPoison"}, {ir.NNaN, "NNaN"}, {ir.NInf, "NInf"}, {ir.NSZ, "NSZ"},
}

// findPred looks up a predicate of icmp or fcmp.
func findPred(op ir.Op, name string) (ir.Pred, bool) {
	for _, p := range Preds(op) {
		if p.String() == name {
			return p, true
		}
	}
	return 0, false
}

// Preds returns the predicates of icmp or fcmp.
func Preds(op ir.Op) []ir.Pred {
	if op == ir.OpICmp {
		return []ir.Pred{ir.EQ, ir.NE, ir.UGT, ir.UGE, ir.ULT, ir.ULE, ir.SGT, ir.SGE, ir.SLT, ir.SLE}
	}
	var preds []ir.Pred
	for p := ir.FFalse; p <= ir.FTrue; p++ {
		preds = append(preds, p)
	}
	return preds
}

func goPred(p ir.Pred) string {
	switch {
	case p.IsInt():
		return "ir." + strings.ToUpper(p.String())
	case p == ir.FFalse:
		return "ir.FFalse"
	case p == ir.FTrue:
		return "ir.FTrue"
	}
	return "ir.F" + strings.ToUpper(p.String())
}

// sort is what an expression in a guard or a constant stands for.
type sort string

const (
	sortValue  sort = "a value"
	sortNumber sort = "a number"
	sortPred   sort = "a predicate"
	sortTruth  sort = "a condition"
	sortTyped  sort = "a value or a constant" // only its type is used
)

// purpose says where a function may be used.
type purpose uint8

const (
	pure     purpose = iota
	analysis         // it looks at how its value is computed
	profit           // it says nothing about correctness, so it belongs after "when"
)

// function is a word of the closed vocabulary. In code, $0 is the first argument and $t0 its type.
type function struct {
	params  []sort
	result  sort
	code    string
	purpose purpose
	wraps   bool // the result is a number of the first argument's type
}

var (
	oneTyped   = []sort{sortTyped}
	oneValue   = []sort{sortValue}
	oneNumber  = []sort{sortNumber}
	onePred    = []sort{sortPred}
	twoNumbers = []sort{sortNumber, sortNumber}
)

var functions = map[string]function{
	"width":   {oneTyped, sortNumber, "uint64($t0.Bits())", pure, false},
	"ones":    {oneTyped, sortNumber, "$t0.Mask()", pure, true},
	"signbit": {oneTyped, sortNumber, "rewrite.SignBit($t0)", pure, true},
	"maxint":  {oneTyped, sortNumber, "($t0.Mask() >> 1)", pure, true},

	"ctz": {oneNumber, sortNumber, "uint64(bits.TrailingZeros64($0))", pure, false},
	"low": {oneNumber, sortNumber, "ir.LowBits(int(min($0, 64)))", pure, false},
	"min": {twoNumbers, sortNumber, "min($0, $1)", pure, true},
	"max": {twoNumbers, sortNumber, "max($0, $1)", pure, true},

	"pow2":     {oneNumber, sortTruth, "(bits.OnesCount64($0) == 1)", pure, false},
	"negative": {oneNumber, sortTruth, "(rewrite.Signed($t0, $0) < 0)", pure, false},
	"less":     {twoNumbers, sortTruth, "(rewrite.Signed($t0, $0) < rewrite.Signed($t0, $1))", pure, false},
	"fits":     {[]sort{sortNumber, sortTyped}, sortTruth, "(rewrite.Signed($t0, $0) == rewrite.Signed($t1, $0))", pure, false},
	"addfits":  {twoNumbers, sortTruth, "!rewrite.Overflows(ir.OpSAddO, $t0, $0, $1)", pure, false},
	"subfits":  {twoNumbers, sortTruth, "!rewrite.Overflows(ir.OpSSubO, $t0, $0, $1)", pure, false},
	"holds":    {[]sort{sortPred, sortNumber, sortNumber}, sortTruth, "rewrite.Holds($0, $t1, $1, $2)", pure, false},

	"inverse":  {onePred, sortPred, "$0.Inverse()", pure, false},
	"swapped":  {onePred, sortPred, "$0.Swapped()", pure, false},
	"unsigned": {onePred, sortPred, "$0.Unsigned()", pure, false},
	"equality": {onePred, sortTruth, "$0.IsEquality()", pure, false},
	"issigned": {onePred, sortTruth, "$0.IsSigned()", pure, false},

	"zeros":    {[]sort{sortValue, sortNumber}, sortTruth, "analysis.BitsAreZero(e.Func, $0, $1)", analysis, false},
	"nonneg":   {oneValue, sortTruth, "analysis.IsNonNegative(e.Func, $0)", analysis, false},
	"signbits": {oneValue, sortNumber, "uint64(analysis.SignBits(e.Func, $0))", analysis, false},

	"logic":   {oneValue, sortTruth, "e.Op($0).IsLogic()", profit, false},
	"scalar":  {oneTyped, sortTruth, "!$t0.IsVector()", profit, false},
	"extends": {[]sort{sortNumber, sortTyped}, sortTruth, "rewrite.ExtendsInRegister($t1, $0)", profit, false},
	"native":  {oneTyped, sortTruth, "e.Module.Layout.IsNativeInt($t0.Bits())", profit, false},
}
