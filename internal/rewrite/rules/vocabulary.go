package rules

import (
	"strings"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite/match"
)

// shape says how the types of an operation's operands relate to its own.
type shape uint8

const (
	uniform    shape = iota // all the same
	comparison              // a predicate and two of a type; gives a boolean
	selection               // a boolean and two of the result's type
	widening
	narrowing
	conversion // operands of one type, and a result of another
	inRegister // a number of bits and one of the result's type
)

type operation struct {
	op       ir.Op
	goName   string // without "Op"; rules write it in lower case
	shape    shape
	arity    int // not counting a predicate or a number of bits
	from, to Kind
}

var operations = []operation{
	{ir.OpAdd, "Add", uniform, 2, Int, Int},
	{ir.OpSub, "Sub", uniform, 2, Int, Int},
	{ir.OpMul, "Mul", uniform, 2, Int, Int},
	{ir.OpUDiv, "UDiv", uniform, 2, Int, Int},
	{ir.OpSDiv, "SDiv", uniform, 2, Int, Int},
	{ir.OpURem, "URem", uniform, 2, Int, Int},
	{ir.OpSRem, "SRem", uniform, 2, Int, Int},
	{ir.OpShl, "Shl", uniform, 2, Int, Int},
	{ir.OpLShr, "LShr", uniform, 2, Int, Int},
	{ir.OpAShr, "AShr", uniform, 2, Int, Int},
	{ir.OpAnd, "And", uniform, 2, Int, Int},
	{ir.OpOr, "Or", uniform, 2, Int, Int},
	{ir.OpXor, "Xor", uniform, 2, Int, Int},
	{ir.OpSMin, "SMin", uniform, 2, Int, Int},
	{ir.OpSMax, "SMax", uniform, 2, Int, Int},
	{ir.OpUMin, "UMin", uniform, 2, Int, Int},
	{ir.OpUMax, "UMax", uniform, 2, Int, Int},
	{ir.OpUAddSat, "UAddSat", uniform, 2, Int, Int},
	{ir.OpUSubSat, "USubSat", uniform, 2, Int, Int},
	{ir.OpSAddSat, "SAddSat", uniform, 2, Int, Int},
	{ir.OpSSubSat, "SSubSat", uniform, 2, Int, Int},
	{ir.OpUShlSat, "UShlSat", uniform, 2, Int, Int},
	{ir.OpSShlSat, "SShlSat", uniform, 2, Int, Int},
	{ir.OpMulHiU, "MulHiU", uniform, 2, Int, Int},
	{ir.OpMulHiS, "MulHiS", uniform, 2, Int, Int},
	{ir.OpAvgU, "AvgU", uniform, 2, Int, Int},
	{ir.OpAbs, "Abs", uniform, 1, Int, Int},
	{ir.OpCtpop, "Ctpop", uniform, 1, Int, Int},
	{ir.OpCtlz, "Ctlz", uniform, 1, Int, Int},
	{ir.OpCttz, "Cttz", uniform, 1, Int, Int},
	{ir.OpBSwap, "BSwap", uniform, 1, Int, Int},
	{ir.OpBitReverse, "BitReverse", uniform, 1, Int, Int},
	{ir.OpFShl, "FShl", uniform, 3, Int, Int},
	{ir.OpFShr, "FShr", uniform, 3, Int, Int},
	{ir.OpFAdd, "FAdd", uniform, 2, Float, Float},
	{ir.OpFSub, "FSub", uniform, 2, Float, Float},
	{ir.OpFMul, "FMul", uniform, 2, Float, Float},
	{ir.OpFDiv, "FDiv", uniform, 2, Float, Float},
	{ir.OpFRem, "FRem", uniform, 2, Float, Float},
	{ir.OpCopySign, "CopySign", uniform, 2, Float, Float},
	{ir.OpMinNum, "MinNum", uniform, 2, Float, Float},
	{ir.OpMaxNum, "MaxNum", uniform, 2, Float, Float},
	{ir.OpMinimum, "Minimum", uniform, 2, Float, Float},
	{ir.OpMaximum, "Maximum", uniform, 2, Float, Float},
	{ir.OpMinimumNum, "MinimumNum", uniform, 2, Float, Float},
	{ir.OpMaximumNum, "MaximumNum", uniform, 2, Float, Float},
	{ir.OpFNeg, "FNeg", uniform, 1, Float, Float},
	{ir.OpFAbs, "FAbs", uniform, 1, Float, Float},
	{ir.OpSqrt, "Sqrt", uniform, 1, Float, Float},
	{ir.OpFloor, "Floor", uniform, 1, Float, Float},
	{ir.OpCeil, "Ceil", uniform, 1, Float, Float},
	{ir.OpFTrunc, "FTrunc", uniform, 1, Float, Float},
	{ir.OpRint, "Rint", uniform, 1, Float, Float},
	{ir.OpNearbyInt, "NearbyInt", uniform, 1, Float, Float},
	{ir.OpRound, "Round", uniform, 1, Float, Float},
	{ir.OpRoundEven, "RoundEven", uniform, 1, Float, Float},
	{ir.OpSin, "Sin", uniform, 1, Float, Float},
	{ir.OpCos, "Cos", uniform, 1, Float, Float},
	{ir.OpFMA, "FMA", uniform, 3, Float, Float},
	{ir.OpFMulAdd, "FMulAdd", uniform, 3, Float, Float},
	{ir.OpFreeze, "Freeze", uniform, 1, Any, Any},
	{ir.OpICmp, "ICmp", comparison, 2, IntOrPointer, Bool},
	{ir.OpFCmp, "FCmp", comparison, 2, Float, Bool},
	{ir.OpSelect, "Select", selection, 3, Any, Any},
	{ir.OpZExt, "ZExt", widening, 1, Int, Int},
	{ir.OpSExt, "SExt", widening, 1, Int, Int},
	{ir.OpFPExt, "FPExt", widening, 1, Float, Float},
	{ir.OpTrunc, "Trunc", narrowing, 1, Int, Int},
	{ir.OpFPTrunc, "FPTrunc", narrowing, 1, Float, Float},
	{ir.OpSIToFP, "SIToFP", conversion, 1, Int, Float},
	{ir.OpUIToFP, "UIToFP", conversion, 1, Int, Float},
	{ir.OpFPToSI, "FPToSI", conversion, 1, Float, Int},
	{ir.OpFPToUI, "FPToUI", conversion, 1, Float, Int},
	{ir.OpSCmp, "SCmp", conversion, 2, Int, Int},
	{ir.OpUCmp, "UCmp", conversion, 2, Int, Int},
	{ir.OpSAddO, "SAddO", conversion, 2, Int, Bool},
	{ir.OpSSubO, "SSubO", conversion, 2, Int, Bool},
	{ir.OpSMulO, "SMulO", conversion, 2, Int, Bool},
	{ir.OpUMulO, "UMulO", conversion, 2, Int, Bool},
	{ir.OpBitcast, "Bitcast", conversion, 1, Any, Any},
	{ir.OpSExtInReg, "SExtInReg", inRegister, 1, Int, Int},
}

func findOperation(name string) *operation {
	for i := range operations {
		if strings.ToLower(operations[i].goName) == name {
			return &operations[i]
		}
	}
	return nil
}

var flagNames = map[string]ir.Flags{
	"nuw": ir.NUW, "nsw": ir.NSW, "exact": ir.Exact, "disjoint": ir.Disjoint, "nneg": ir.NNeg, "samesign": ir.SameSign,
	"zeropoison": ir.ZeroPoison, "nnan": ir.NNaN, "ninf": ir.NInf, "nsz": ir.NSZ, "arcp": ir.ARcp, "reassoc": ir.Reassoc,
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

// sort is what an expression in a guard or a constant stands for.
type sort string

const (
	sortValue  sort = "a value"
	sortNumber sort = "a number"
	sortTruth  sort = "a condition"
	sortTyped  sort = "a value or a constant" // only its type is used
)

// function is a word of the closed vocabulary. The prelude defines the others in terms of these.
type function struct {
	word   match.Word
	params []sort
	result sort
	traits traits
}

type traits uint8

const (
	typed    traits = 1 << iota // it needs the type of its first argument that has one
	anyWidth                    // which need not be an integer of at most 64 bits
	wraps                       // its result is a number of that type
	profit                      // it says nothing about correctness, so it belongs after "when"
)

var (
	oneTyped   = []sort{sortTyped}
	oneValue   = []sort{sortValue}
	oneNumber  = []sort{sortNumber}
	twoNumbers = []sort{sortNumber, sortNumber}
)

var functions = map[string]function{
	"width":   {match.Width, oneTyped, sortNumber, typed | anyWidth},
	"ones":    {match.Ones, oneTyped, sortNumber, typed | wraps},
	"signbit": {match.SignBit, oneTyped, sortNumber, typed | wraps},
	"isint":   {match.IsInt, oneTyped, sortTruth, typed | anyWidth},
	"as":      {match.Or, []sort{sortTyped, sortNumber}, sortNumber, typed | wraps},

	"ctz":      {match.TrailingZeros, oneNumber, sortNumber, 0},
	"length":   {match.Length, oneNumber, sortNumber, 0},
	"popcount": {match.OnesCount, oneNumber, sortNumber, 0},
	"either":   {match.If, []sort{sortTruth, sortNumber, sortNumber}, sortNumber, wraps},
	"extend":   {match.Extend, oneNumber, sortNumber, typed},
	"quo":      {match.SignedDiv, twoNumbers, sortNumber, typed | wraps},
	"rem":      {match.SignedRem, twoNumbers, sortNumber, typed | wraps},
	"sar":      {match.SignedShr, twoNumbers, sortNumber, typed | wraps},
	"less":     {match.SignedLess, twoNumbers, sortTruth, typed},
	"mulfits":  {match.SignedMulFits, twoNumbers, sortTruth, typed},
	"umulfits": {match.MulFits, twoNumbers, sortTruth, typed},

	"holds":   {match.Holds, []sort{sortNumber, sortNumber, sortNumber}, sortTruth, typed},
	"inverse": {match.Inverse, oneNumber, sortNumber, 0},
	"swapped": {match.Swapped, oneNumber, sortNumber, 0},

	"zerobits":  {match.ZeroBits, oneValue, sortNumber, typed | wraps},
	"onebits":   {match.OneBits, oneValue, sortNumber, typed | wraps},
	"signbits":  {match.SignBits, oneValue, sortNumber, typed},
	"uleast":    {match.UnsignedMin, oneValue, sortNumber, typed | wraps},
	"ugreatest": {match.UnsignedMax, oneValue, sortNumber, typed | wraps},
	"sleast":    {match.SignedMin, oneValue, sortNumber, typed | wraps},
	"sgreatest": {match.SignedMax, oneValue, sortNumber, typed | wraps},
	"nonzero":   {match.NonZero, oneValue, sortTruth, 0},
	"onebit":    {match.OneBitAtMost, oneValue, sortTruth, 0},
	"lowones":   {match.LowOnes, oneValue, sortTruth, 0},
	"defined":   {match.Defined, oneValue, sortTruth, 0},
	"classes":   {match.Classes, oneValue, sortNumber, 0},
	"always":    {match.Always, []sort{sortNumber, sortValue, sortValue}, sortTruth, 0},

	"logic":    {match.IsLogic, oneValue, sortTruth, profit},
	"constant": {match.IsConstant, oneValue, sortTruth, profit},
	"vector":   {match.IsVector, oneTyped, sortTruth, typed | anyWidth | profit},
	"native":   {match.IsNative, oneTyped, sortTruth, typed | anyWidth | profit},
	"extends":  {match.Extends, []sort{sortNumber, sortTyped}, sortTruth, typed | anyWidth | profit},
}
