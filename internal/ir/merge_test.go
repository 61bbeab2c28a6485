package ir_test

import (
	"strings"
	"testing"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/printer"
	"github.com/gollc/gollc/internal/irparse"
)

const factsModule = `
declare ptr @make(i64, i64) allocsize(0, 1) allockind("alloc,zeroed") memory(argmem: read, inaccessiblemem: readwrite) nofree
declare i32 @pure(ptr) memory(none)
define void @f(ptr dereferenceable_or_null(16) captures(address, read_provenance) %p, i8 range(i8 -2, 5) %x) {
BODY
  ret void
}
!0 = !{i32 0, i32 10, i32 20, i32 30}
!1 = !{}
!2 = !{!3, !3, i64 0}
!3 = !{!"int"}
!4 = !{i64 8}
`

// readBody returns a function with the given instructions, and the first two of them.
func readBody(t *testing.T, body string) (f *ir.Func, first, second ir.Value) {
	file, err := irparse.Parse(strings.Replace(factsModule, "BODY", body, 1), irparse.Options{KeepText: true})
	if err != nil {
		t.Fatal(err)
	}
	f = &ir.Func{}
	if err := file.NewBodyReader().Read(file.Module.ByName["f"], f); err != nil {
		t.Fatal(err)
	}
	first = f.Block(f.Entry()).First
	return f, first, f.Next(first)
}

func TestPromisesAreRead(t *testing.T) {
	f, load, call := readBody(t, "%a = load i32, ptr %p, !range !0, !noundef !1\n %b = call nonnull align 16 ptr @make(i64 1, i64 2)")
	for v, want := range map[ir.Value]ir.Promise{
		f.Params[0]: {Dereferenceable: 16, OrNull: true},
		f.Params[1]: {Range: ir.Bounds{Lo: 254, Hi: 5}},
		load:        {Range: ir.Bounds{Lo: 0, Hi: 30}, NoUndef: true},
		call:        {NonNull: true, Align: 4},
	} {
		if got := f.Promise(v); got != want {
			t.Errorf("%%%s promises %+v, want %+v", f.Name(v), got, want)
		}
	}
	want := ir.Behavior{Hints: ir.HintAlloc | ir.HintZeroed | ir.HintNoFree, Excluded: ^(ir.ReadsArgs | ir.OnHidden), AllocSize: [2]uint8{1, 2}}
	if got := f.Call(call).Behavior; got != want {
		t.Errorf("the call has %+v, want %+v", got, want)
	}
	if p := f.Global.Params[0]; p.Has(ir.AttrNoCapture) || p.Hints != ir.HintOrNull|ir.HintKeptForReading {
		t.Errorf("%%p has %+v", p)
	}
}

func TestPromisesAreWeakened(t *testing.T) {
	merge, unite := (*ir.Func).Merge, (*ir.Func).Unite
	speculate := func(f *ir.Func, v, _ ir.Value) { f.Speculate(v) }
	for _, test := range []struct {
		change              func(f *ir.Func, first, second ir.Value)
		first, second, want string
	}{
		{merge, "add nuw nsw i8 %x, 1", "add nsw i8 %x, 1", "add nsw i8 %x, 1"},
		{merge, "load i32, ptr %p, !range !0, !tbaa !2", "load i32, ptr %p", "load i32, ptr %p, align 4, !tbaa !0"},
		{merge, "load ptr, ptr %p, !nonnull !1, !noundef !1", "load ptr, ptr %p", "load ptr, ptr %p, align 8, !nonnull !0, !noundef !0"},
		{unite, "load ptr, ptr %p, !nonnull !1, !noundef !1, !tbaa !2", "load ptr, ptr %p, align 2, !noundef !1", "load ptr, ptr %p, align 2, !noundef !0"},
		{unite, "tail call noundef range(i32 0, 3) i32 @pure(ptr align 8 nonnull %p)", "call noundef i32 @pure(ptr align 8 %p)", "call noundef i32 @pure(ptr align 8 %p)"},
		{merge, "call range(i8 1, 9) i8 @llvm.ctpop.i8(i8 %x)", "call i8 @llvm.ctpop.i8(i8 %x)", "call i8 @llvm.ctpop.i8(i8 %x)"},
		{speculate, "load ptr, ptr %p, !noundef !1, !align !4, !dereferenceable !4, !tbaa !2, !invariant.load !1", "add i8 0, 0", "load ptr, ptr %p, align 8, !align !0"},
		{speculate, "call noundef i32 @pure(ptr nonnull dereferenceable(4) %p)", "add i8 0, 0", "call i32 @pure(ptr nonnull %p)"},
	} {
		f, first, second := readBody(t, "%a = "+test.first+"\n%b = "+test.second)
		test.change(f, first, second)
		bodies := make([]*printer.Body, len(f.Module.Globals))
		bodies[f.Global.ID] = new(printer.Printer).Body(f)
		_, got, _ := strings.Cut(string(printer.Module(nil, f.Module, bodies)), "%a = ")
		if got, _, _ = strings.Cut(got, "\n"); got != test.want {
			t.Errorf("%s\nbecame %s\n  want %s", test.first, got, test.want)
		}
	}
}
