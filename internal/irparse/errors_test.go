package irparse

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/build"
)

// checkFault checks that reading marked, in which » shows the place, fails with a message.
func checkFault(t *testing.T, marked, message string) {
	t.Helper()
	before, after, _ := strings.Cut(marked, "»")
	_, err := reprint(before+after, Options{})
	if fault, ok := errors.AsType[*ir.Error](err); !ok || !strings.Contains(fault.Message, message) {
		t.Errorf("%.200s\n got %v\nwant %s", marked, err, message)
	} else if int(fault.Pos) != len(before) {
		t.Errorf("%.200s\nthe error is at %d, want %d", marked, fault.Pos, len(before))
	}
}

func TestFaultsInModules(t *testing.T) {
	for _, test := range [][2]string{
		{"»\xFF\xFEd\x00e\x00", "UTF-16"},
		{"»d\x00e\x00f\x00", "UTF-16"},
		{"@g =»\u00a0global i8 0", "no-break space"},
		{"@g = »\x1b[32mglobal i8 0", "colour codes"},
		{`@g = global [1 x i8] c»"a`, "ends inside this string"},
		{"»/* open", "ends inside this comment"},
		{`target datalayout = »"q"`, "malformed"},
		{"@g = global i8 0 »@g = global i8 0", "twice"},
		{"@1 = global i8 0 »@0 = global i8 0", "in order"},
		{"@g = global ptr »@h", "'@h' is not defined"},
		{"@g = global ptr addrspace(1) »@g", "has type ptr"},
		{"@g = global i8 0, »comdat($c)", "comdat '$c' is not defined"},
		{"@g = global i8 0, !note »!4", "!4 is not defined"},
		{"@g = global i8 0, align »3", "power of two"},
		{"@g = external global »%T", "'%T' is not defined"},
		{"»%A = type { %B } %B = type { [1 x %A] }", "contains itself"},
		{"@g = global [2 x i8] »[i8 1]", "has 1 members"},
		{"@g = global { i8 } { »i16 1 }", "has type i16"},
		{"@g = global float »0.1", "exactly"},
		{"@g = global i8 »1.0", "constant of type i8"},
		{"@g = external global »i8388609", "8388608 bits"},
		{"@g = external global <»32768 x i8>", "at most 32767"},
		{"@g = external global <2 x »i2048>", "at most 2047"},
		{"»@g = global [2305843009213693952 x i8] undef", "larger than the limit"},
		{"@g = global ptr »blockaddress(@f, %no) define void @f() { ret void }", "no block called %no"},
		{"»@a = alias i8, ptr @b @b = alias i8, ptr @a", "leads back"},
		{"»@g = common global i8 1", "must be zero"},
		{"declare internal void »@f()", "must be external"},
		{"declare void »@f(float zeroext)", "does not apply"},
		{"declare void @f(i8 »nounwind)", "does not apply to a parameter"},
		{"declare void @llvm.trap() define ptr @f() { ret ptr »@llvm.trap }", "has no address"},
		{"define void »@llvm.f() { ret void }", "cannot be defined"},
		{"define void @f() { ret void »define void @g() { ret void }", "expected '}'"},
	} {
		checkFault(t, test[0], test[1])
	}
}

func TestFaultsInBodies(t *testing.T) {
	for _, test := range [][2]string{
		{"»frob i8 0", "expected an instruction"},
		{"ret i32 »%no", "'%no' is not defined"},
		{"br label »%no", "label '%no' is not defined"},
		{"br label »%x", "not a label"},
		{"»%x = add i32 1, 1", "defined twice"},
		{"br label %b b: br label %b »b: ret i32 0", "defined twice"},
		{"%5 = add i32 1, 1 »%4 = add i32 1, 1", "in order"},
		{"»%r = store i8 0, ptr %p", "no result"},
		{"add i64 »%x, 1", "has type i32"},
		{"add i8 %y, 1 »%y = add i32 1, 1", "used earlier as i8"},
		{"add »exact i32 1, 1", "cannot have the flag"},
		{"add i32 1, 1 »next: ret i32 0", "lacks a terminator"},
		{"»fadd i32 %x, 1", "floating-point"},
		{"»zext i32 %x to i8", "cannot convert"},
		{"store i8 »trunc (i8 1 to i16), ptr %p", "has type i16"},
		{"»store i8 zext (i32 1 to i8), ptr %p", "cannot convert"},
		{"»select i32 %x, i8 1, i8 2", "condition"},
		{"»load i8, i32 %x", "must be a pointer"},
		{"»load atomic i32, ptr %p acquire", "alignment"},
		{"»load atomic i24, ptr %p acquire, align 4", "cannot be done on i24"},
		{"»store atomic i32 0, ptr %p acquire, align 4", "cannot be acquire"},
		{"»getelementptr { i8 }, ptr %p, i32 0, i32 %x", "names a field"},
		{"»getelementptr i8, ptr %p, i32 0, i32 0", "one too many"},
		{"»extractvalue { i8 } undef, 1", "do not name a member"},
		{"»shufflevector <1 x i8> undef, <1 x i8> undef, <1 x i32> <i32 2>", "lane 0 of the mask"},
		{"»ret i8 0", "returns i8"},
		{"»switch i32 %x, label %b [ i32 1, label %b i32 1, label %b ] b:", "two cases"},
		{"e: »br label %e", "entry block"},
		{"»br i1 true, label %b, label %b, !prof !{!\"branch_weights\", i32 1} b:", "1 branch weights for 2"},
		{"%a = »add i32 %a, 1", "not defined on every path"},
		{"br i1 true, label %a, label %b a: %y = add i32 1, 1 br label %b b: »ret i32 %y", "not defined on every path"},
		{"%r = invoke i32 %p() to label %b unwind label %u u: landingpad i8 cleanup br label %b b: »ret i32 %r", "not defined on every path"},
		{"»invoke void %p() to label %b unwind label %b b:", "landingpad"},
		{"e: br label %b b: »phi i8 [ 0, %b ]", "does not branch here"},
		{"e: br i1 true, label %b, label %b b: »phi i8 [ 0, %e ]", "1 of the 2"},
		{"e: br i1 true, label %b, label %b b: »phi i8 [ 0, %e ], [ 1, %e ]", "different value"},
		{"e: br label %b b: add i8 0, 0 »phi i8 [ 0, %e ]", "must come before"},
		{"»call void (i8) %p(i32 %x)", "argument 1 has type i32"},
		{"»musttail call i32 @f(i32 %x, ptr %p) ret i32 0", "followed by a ret"},
		{`»call void asm "", "=r"()`, "describe 1 results"},
		{"»call i32 @llvm.ctpopp.i32(i32 %x)", "did you mean llvm.ctpop?"},
		{"invoke void »@llvm.trap() to label %b unwind label %b b:", "use call"},
		{"»call i32 @llvm.ctpop.i32(i64 1)", "cannot have the type"},
		{"%b = icmp eq i32 %x, 0 »call i32 @llvm.abs.i32(i32 %x, i1 %b)", "must be a constant"},
	} {
		checkFault(t, "define i32 @f(i32 %x, ptr %p) personality ptr @f { "+test[0]+" unreachable }", test[1])
	}
}

func TestNestingIsLimited(t *testing.T) {
	const deep = 20 * build.MaxNesting
	var structs strings.Builder
	for i := range deep {
		fmt.Fprintf(&structs, "%%%d = type { %%%d }\n", i, i+1)
	}
	for _, src := range []string{
		"@g = external global " + strings.Repeat("[1 x ", deep),
		"@g = external global " + strings.Repeat("i8 (", deep),
		"@g = external global " + strings.Repeat(`target("t", `, deep),
		"@g = global ptr " + strings.Repeat("getelementptr (i8, ptr ", deep),
		"!0 = " + strings.Repeat("!{", deep) + strings.Repeat("}", deep),
		"define void @f(i8* %p) { alloca " + strings.Repeat("{", deep) + strings.Repeat("}", deep+1),
		structs.String() + fmt.Sprintf("%%%d = type {}", deep),
	} {
		if _, err := reprint(src, Options{KeepText: true}); err == nil || !strings.Contains(err.Error(), "nested more than") {
			t.Errorf("%.50s... gives %v", src, err)
		}
	}
}

// FuzzRead checks that any text is either refused at a place in it, or printed in a form that
// reads again, and is the same from either reader.
func FuzzRead(f *testing.F) {
	modern := sample(f, "modern.ll")
	f.Add(modern)
	f.Add(sample(f, "typed.ll"))
	for piece := range strings.SplitSeq(modern, "\n\n") {
		f.Add(piece)
	}
	f.Fuzz(func(t *testing.T, src string) {
		compareWithLLIR(t, src)
		for _, keepText := range []bool{false, true} {
			text, err := reprint(src, Options{KeepText: keepText, Parser: Native})
			if fault, ok := errors.AsType[*ir.Error](err); ok && int(fault.Pos) <= len(src) {
				continue
			}
			if err == nil && keepText {
				_, err = reprint(text, Options{KeepText: true})
			}
			if err != nil {
				t.Errorf("%v\n%s", err, text)
			}
		}
	})
}
