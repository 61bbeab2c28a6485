package prove_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/gollc/gollc/internal/check/interp"
	"github.com/gollc/gollc/internal/check/prove"
	"github.com/gollc/gollc/internal/check/smt"
	"github.com/gollc/gollc/internal/check/testenv"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite"
	"github.com/gollc/gollc/internal/rewrite/rules"
)

func module(body string) string {
	return "declare void @use(i8)\ndefine i8 @f(i8 %x, i8 %y, i1 %c, ptr %p) {\n" + strings.ReplaceAll(body, "; ", "\n") + "\n}\n"
}

func TestFunctions(t *testing.T) {
	testenv.Need(t, "z3")
	const (
		diamond = "e:; br i1 %c, label %a, label %b; a:; br label %b; b:; %r = phi i8 [%x, %a], [%y, %e]; ret i8 %r"
		loop    = "e:; br label %l; l:; %i = phi i8 [%x, %e], [%n, %l]; %n = STEP; %d = icmp ult i8 %n, %y; br i1 %d, label %l, label %o; o:; ret i8 %n"
		lanes   = "%v = insertelement <2 x i4> <i4 1, i4 2>, i4 3, i8 %y; %r = bitcast <2 x i4> %v to i8; ret i8 %r"
	)
	for _, test := range []struct {
		before, after string
		want          prove.Status
	}{
		{diamond, "%r = select i1 %c, i8 %x, i8 %y; ret i8 %r", prove.Proved},
		{diamond, "%r = select i1 %c, i8 %y, i8 %x; ret i8 %r", prove.Refuted},
		{"%r = select i1 %c, i8 %x, i8 %y; ret i8 %r", diamond, prove.Refuted}, // a branch on poison
		{"%r = freeze i8 %x; ret i8 %r", "ret i8 %x", prove.Refuted},
		{"%r = and i8 %x, undef; ret i8 %r", "%r = and i8 %x, %x; ret i8 %r", prove.Proved},
		{"%r = and i8 %x, undef; ret i8 %r", "ret i8 undef", prove.Refuted},
		{"%r = udiv i8 %x, %y; ret i8 %x", "ret i8 %x", prove.Proved},
		{"ret i8 %x", "%r = udiv i8 %x, %y; ret i8 %x", prove.Refuted},
		{"store i8 %x, ptr %p; %r = load i8, ptr %p; ret i8 %r", "store i8 %x, ptr %p; ret i8 %x", prove.Proved},
		{"store i8 %x, ptr %p; ret i8 0", "store i8 %y, ptr %p; ret i8 0", prove.Refuted},
		{"%s = alloca i8; store i8 %x, ptr %s; %r = load i8, ptr %s; ret i8 %r", "ret i8 %x", prove.Proved},
		{"call void @use(i8 %x); %r = udiv i8 1, 0; ret i8 0", "call void @use(i8 %y); unreachable", prove.Refuted},
		{"call void @use(i8 %x); ret i8 0", "ret i8 0", prove.Unproved},
		{"%f = call nnan half %p(); %n = fcmp uno half %f, %f; %r = zext i1 %n to i8; ret i8 %r", "%f = call nnan half %p(); ret i8 0", prove.Proved},
		{"%f = call half %p(); %n = fcmp uno half %f, %f; %r = zext i1 %n to i8; ret i8 %r", "%f = call half %p(); ret i8 0", prove.Refuted},
		{strings.Replace(loop, "STEP", "add i8 %i, %i", 1), strings.Replace(loop, "STEP", "shl i8 %i, 1", 1), prove.Proved},
		{strings.Replace(loop, "STEP", "add i8 %i, %i", 1), strings.Replace(loop, "STEP", "add i8 %i, %x", 1), prove.Refuted},
		{lanes, "%z = icmp eq i8 %y, 0; %r = select i1 %z, i8 35, i8 49; ret i8 %r", prove.Proved},
		{"e:; br label %l; l:; %i = phi i8 [0, %e], [%n, %l]; %n = add i8 %i, 1; %d = icmp ult i8 %n, 99; br i1 %d, label %l, label %o; o:; ret i8 %n", "ret i8 99", prove.Unproved},
		{lanes, "ret i8 35", prove.Refuted},
	} {
		after := prove.Stage{Text: module(test.after)}
		findings, err := prove.Rewrites(prove.Effort, prove.Stage{Text: module(test.before)}, after, nil)
		if err != nil || findings[0].Status != test.want {
			t.Errorf("%s\n=> %s\ngot %v, %v; want status %d", test.before, test.after, findings, err, test.want)
		}
	}
}

func TestFirstFaultIsNamed(t *testing.T) {
	testenv.Need(t, "z3")
	steps := []string{"mul i8 %x, 2", "add i8 %x, %x", "shl nsw i8 %x, 1", "shl nuw nsw i8 %x, 1"}
	upTo := func(limit int) (prove.Stage, error) {
		s := prove.Stage{Text: module("%r = " + steps[limit] + "; ret i8 %r"), Counts: map[rewrite.Name]int{}}
		for i := range limit {
			s.Counts[rewrite.Name(fmt.Sprint("step-", i+1))]++
		}
		return s, nil
	}
	before, _ := upTo(0)
	after, _ := upTo(3)
	findings, err := prove.Rewrites(prove.Effort, before, after, upTo)
	if err != nil || findings[0].Culprit != "step-2" || findings[0].Number != 2 || !strings.HasPrefix(findings[0].Reason, "for the arguments (i8 ") {
		t.Errorf("got %+v, %v", findings, err)
	}
}

// Each operation on constants must be allowed to give what the interpreter gives, and be poison where that is.
func TestOperationsAgreeWithTheInterpreter(t *testing.T) {
	testenv.Need(t, "z3")
	solver, err := smt.Start()
	if err != nil {
		t.Fatal(err)
	}
	defer solver.Close()
	var m ir.Module
	layout, _ := ir.ParseLayout("")
	m.Freeze(layout)
	random := rand.New(rand.NewPCG(1, 2))
	integers := []uint64{0, 1, 2, 3, 15, 16, 0x7fff, 0x8000, 0xffff, 0xfffe, 0x1234, 0xff00}
	halves := []uint64{0, 0x8000, 1, 0x83ff, 0x3c00, 0xbc00, 0x4000, 0x3e00, 0xc100, 0x5c01, 0x7bff, 0x7c00, 0xfc00, 0x7e00}
	check := func(op ir.Op, arity int, from, to ir.Type) {
		const lanes = 24
		var before, after ir.Func
		build := func(f *ir.Func, value func(b *ir.Builder) ir.Value) {
			f.Reset(&m, &ir.Global{Function: &ir.Function{Attrs: &ir.FuncAttrs{}}})
			b := ir.Builder{Func: f, At: f.AppendBlock()}
			b.Emit(ir.OpRet, ir.Void, 0, value(&b))
		}
		build(&before, func(b *ir.Builder) ir.Value {
			args, pool := make([]ir.Value, arity), integers
			if from.IsFloat() {
				pool = halves
			} else if op.IsDivision() {
				pool = []uint64{1, 2, 3, 0x7fff, 0xfffe, 0xff00}
			}
			for i := range args {
				members := make([]ir.Value, lanes)
				for lane := range members {
					members[lane] = b.Const(from, pool[random.IntN(len(pool))]*max(1, uint64(from.Bits()/32)*0x10001))
				}
				args[i] = b.Aggregate(ir.Vector(lanes, from), members)
			}
			v := b.Emit(op, ir.Vector(lanes, to), 0, args...)
			if preds := rules.Preds(op); op == ir.OpICmp || op == ir.OpFCmp {
				b.Node(v).Aux = uint64(preds[random.IntN(len(preds))])
			}
			b.Node(v).Flags = rewrite.FlagsOf(op, to) & ir.PoisonFlags & ir.Flags(random.Uint32())
			return v
		})
		build(&after, func(b *ir.Builder) ir.Value {
			var members []ir.Value
			for _, x := range new(interp.Machine).Run(&before).Result.Members {
				if members = append(members, rewrite.Constant(b.Func, to, x.Bits)); x.State == interp.Poison {
					members[len(members)-1] = b.Poison(to)
				}
			}
			return b.Aggregate(ir.Vector(lanes, to), members)
		})
		verdict, err := prove.Functions(solver, prove.Effort, &before, &after)
		if verdict.Status == prove.Proved && !to.IsFloat() {
			verdict, err = prove.Functions(solver, prove.Effort, &after, &before)
		}
		if verdict.Status != prove.Proved {
			t.Errorf("%v: %v, %v", op, verdict, err)
		}
	}
	for _, family := range []struct {
		arity    int
		from, to ir.Type
		ops      []ir.Op
	}{
		{2, ir.I16, ir.I16, []ir.Op{ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpUDiv, ir.OpSDiv, ir.OpURem, ir.OpSRem, ir.OpShl, ir.OpLShr, ir.OpAShr, ir.OpAnd,
			ir.OpOr, ir.OpXor, ir.OpSMin, ir.OpSMax, ir.OpUMin, ir.OpUMax, ir.OpSCmp, ir.OpUCmp, ir.OpSAddSat, ir.OpUAddSat, ir.OpSSubSat, ir.OpUSubSat,
			ir.OpSShlSat, ir.OpUShlSat, ir.OpMulHiU, ir.OpMulHiS, ir.OpAvgU}},
		{2, ir.I16, ir.I1, []ir.Op{ir.OpICmp, ir.OpICmp, ir.OpICmp, ir.OpSAddO, ir.OpSSubO, ir.OpSMulO, ir.OpUMulO}},
		{1, ir.I16, ir.I16, []ir.Op{ir.OpAbs, ir.OpCtpop, ir.OpCtlz, ir.OpCttz, ir.OpBSwap, ir.OpBitReverse}},
		{3, ir.I16, ir.I16, []ir.Op{ir.OpFShl, ir.OpFShr}},
		{1, ir.I16, ir.I8, []ir.Op{ir.OpTrunc}},
		{1, ir.I16, ir.I32, []ir.Op{ir.OpZExt, ir.OpSExt}},
		{1, ir.I16, ir.Half, []ir.Op{ir.OpSIToFP, ir.OpUIToFP}},
		{1, ir.Half, ir.I8, []ir.Op{ir.OpFPToSI, ir.OpFPToUI}},
		{1, ir.Half, ir.Double, []ir.Op{ir.OpFPExt}},
		{1, ir.Float, ir.Half, []ir.Op{ir.OpFPTrunc}},
		{2, ir.Half, ir.I1, []ir.Op{ir.OpFCmp, ir.OpFCmp, ir.OpFCmp}},
		{1, ir.Half, ir.Half, []ir.Op{ir.OpFNeg, ir.OpFAbs, ir.OpSqrt, ir.OpFloor, ir.OpCeil, ir.OpFTrunc, ir.OpRound, ir.OpRint}},
		{2, ir.Half, ir.Half, []ir.Op{ir.OpFAdd, ir.OpFSub, ir.OpFMul, ir.OpFDiv, ir.OpCopySign, ir.OpMinNum, ir.OpMaxNum, ir.OpMinimum, ir.OpMaximumNum}},
		{3, ir.Half, ir.Half, []ir.Op{ir.OpFMA}},
	} {
		for _, op := range family.ops {
			check(op, family.arity, family.from, family.to)
		}
	}
}
