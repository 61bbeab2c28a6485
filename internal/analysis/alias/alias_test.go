package alias

import (
	"strings"
	"testing"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/irparse"
)

const module = `
@g = global [8 x i32] zeroinitializer, align 4
@h = external global i32
@table = constant i32 1
@other_name = alias i32, ptr @g
declare noalias ptr @malloc(i64) allocsize(0)
declare void @anything(ptr)
declare void @borrow(ptr captures(none))
declare void @look(ptr readonly captures(address, read_provenance))
declare void @fill(ptr) memory(argmem: write)
declare double @sqrt(double) memory(errnomem: write)
declare i32 @setjmp(ptr) returns_twice
define void @f(ptr %p, ptr %q, ptr noalias %r, i64 %i, i32 %j, i1 %c, ptr align 4 dereferenceable(8) %d) {
entry:
  %a = alloca [4 x i32]
  %b = alloca i64
  %loaded = load ptr, ptr %q
  BODY
  ret void
}
!0 = !{!"root"}
!1 = !{!"char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!"pair", !2, i64 0, !2, i64 4}
!10 = !{!1, !1, i64 0}
!11 = !{!2, !2, i64 0}
!12 = !{!3, !3, i64 0}
!13 = !{!4, !2, i64 0}
!14 = !{!4, !2, i64 4}
!20 = distinct !{!20}
!21 = distinct !{!21, !20}
!22 = distinct !{!22, !20}
!23 = !{!21}
!24 = !{!21, !22}
`

// read returns the function with the given instructions, and the load %x with the instruction before it.
func read(t *testing.T, body string) (a *Analysis, before, load ir.Value) {
	text := strings.Replace(module, "BODY", strings.ReplaceAll(body, "; ", "\n"), 1)
	file, err := irparse.Parse(text, irparse.Options{KeepText: true})
	if err != nil {
		t.Fatal(body, err)
	}
	f := &ir.Func{}
	if err := file.NewBodyReader().Read(file.Module.ByName["f"], f); err != nil {
		t.Fatal(body, err)
	}
	for f.Name(load) != "x" {
		load++
	}
	a = &Analysis{}
	a.Reset(f)
	return a, f.Prev(load), load
}

func TestWhatALoadMaySee(t *testing.T) {
	const pairs = "%u = getelementptr inbounds {i32, i32, i32}, ptr %p, i64 %i, i32 1; %v = getelementptr inbounds {i32, i32, i32}, ptr %p, i32 %j"
	for body, want := range map[string]bool{
		"store i32 0, ptr %p; %x = load i32, ptr %q":                                                true,
		"store i32 0, ptr %r; %x = load i32, ptr %q":                                                false,
		"store i32 0, ptr @g; %x = load i32, ptr @h":                                                false,
		"store i32 0, ptr @g; %x = load i32, ptr @other_name":                                       true,
		"store i32 0, ptr %p; %x = load i32, ptr @table":                                            false,
		"%u = getelementptr i8, ptr %p, i64 4; store i32 0, ptr %u; %x = load i32, ptr %p":          false,
		"%u = getelementptr i8, ptr %p, i64 4; store i32 0, ptr %u; %x = load i64, ptr %p":          true,
		pairs + "; store i32 0, ptr %u; %x = load i32, ptr %v":                                      false,
		pairs + "; store i32 0, ptr %u; %x = load i64, ptr %v":                                      true,
		strings.ReplaceAll(pairs, "inbounds ", "") + "; store i32 0, ptr %u; %x = load i32, ptr %v": true,
		"%k = add nsw i32 %j, 1; %u = getelementptr i8, ptr %p, i32 %k; %v = getelementptr i8, ptr %p, i32 %j; store i8 0, ptr %u; %x = load i8, ptr %v": false,
		"%k = zext i32 %j to i64; %u = getelementptr inbounds {i8, [9 x i8]}, ptr %p, i64 0, i32 1, i64 %k; store i8 0, ptr %u; %x = load i8, ptr %p":    false,
		"%u = getelementptr inbounds {i8, [9 x i8]}, ptr %p, i64 0, i32 1, i32 %j; store i8 0, ptr %u; %x = load i8, ptr %p":                             true,
		"store i32 0, ptr %loaded; %x = load i32, ptr %a":                                                                       false,
		"store ptr %a, ptr %p; store i32 0, ptr %loaded; %x = load i32, ptr %a":                                                 true,
		"%u = select i1 %c, ptr %a, ptr %b; store i32 0, ptr %u; %x = load i32, ptr %a":                                         true,
		"%u = select i1 %c, ptr %a, ptr %b; store i32 0, ptr %u; %x = load i32, ptr %p":                                         false,
		"%u = select i1 %c, ptr %a, ptr %p; call void @anything(ptr %u); call void @anything(ptr null); %x = load i32, ptr %a":  true,
		"call void @borrow(ptr %a); call void @anything(ptr %loaded); %x = load i32, ptr %a":                                    false,
		"call void @borrow(ptr %a); %x = load i32, ptr %a":                                                                      true,
		"call void @look(ptr %a); call void @anything(ptr %p); %x = load i32, ptr %a":                                           false,
		"call void @fill(ptr %a); %x = load i32, ptr %p":                                                                        false,
		"call double @sqrt(double 1.0); %x = load i32, ptr %p":                                                                  true,
		"call double @sqrt(double 1.0); %x = load double, ptr %p":                                                               false,
		"%m = call ptr @malloc(i64 4); call void @anything(ptr null); %x = load i32, ptr %m":                                    false,
		"%m = call ptr @malloc(i64 4); call i32 @setjmp(ptr %p); %x = load i32, ptr %m":                                         true,
		"%u = getelementptr i8, ptr %p, i64 8; call void @llvm.memcpy(ptr %p, ptr %u, i64 8, i1 false); %x = load i32, ptr %u":  false,
		"%u = getelementptr i8, ptr %p, i64 8; call void @llvm.memcpy(ptr %p, ptr %q, i64 %i, i1 false); %x = load i32, ptr %u": true,
		"load atomic i32, ptr @h acquire, align 4; %x = load i32, ptr @g":                                                       true,
		"load atomic i32, ptr @h monotonic, align 4; %x = load i32, ptr @g":                                                     false,
		"store float 0.0, ptr %p, !tbaa !12; %x = load i32, ptr %q, !tbaa !11":                                                  false,
		"store float 0.0, ptr %p, !tbaa !12; %x = load i32, ptr %p, !tbaa !11":                                                  true,
		"store i8 0, ptr %p, !tbaa !10; %x = load i32, ptr %q, !tbaa !13":                                                       true,
		"store i32 0, ptr %p, !tbaa !14; %x = load i32, ptr %q, !tbaa !13":                                                      false,
		"store i32 0, ptr %p, !tbaa !14; %x = load i32, ptr %q, !tbaa !11":                                                      true,
		"store i32 0, ptr %p, !noalias !24; %x = load i32, ptr %q, !alias.scope !23":                                            false,
		"store i32 0, ptr %p, !noalias !23; %x = load i32, ptr %q, !alias.scope !24":                                            true,
	} {
		a, before, load := read(t, body)
		if l := a.LocationOf(load); a.MayWrite(before, &l) != want {
			t.Errorf("%s: want %v", body, want)
		}
	}
}

func TestPointersEscapeThroughMaskedAccesses(t *testing.T) {
	const lanes = "%v = getelementptr i32, ptr %a, <2 x i64> <i64 0, i64 1>; %m = insertelement <2 x i1> zeroinitializer, i1 %c, i32 0; "
	for access, want := range map[string]bool{
		"call void @llvm.masked.store(<2 x ptr> %v, ptr %p, <2 x i1> %m)":                                      true,
		"call void @llvm.masked.compressstore(<2 x ptr> %v, ptr %p, <2 x i1> %m)":                              true,
		"%w = call <2 x ptr> @llvm.masked.load(ptr %p, <2 x i1> %m, <2 x ptr> %v); store <2 x ptr> %w, ptr %p": true,
		"call void @llvm.masked.store(<2 x i32> zeroinitializer, ptr %a, <2 x i1> %m)":                         false,
	} {
		a, call, load := read(t, lanes+access+"; call void @anything(ptr null); %x = load i32, ptr %a")
		if l := a.LocationOf(load); a.MayWrite(call, &l) != want {
			t.Errorf("%s: want %v", access, want)
		}
	}
}

func TestTypesDoNotKeepWritesApart(t *testing.T) {
	a, store, load := read(t, "store float 0.0, ptr %p, !tbaa !12; %x = load i32, ptr %q, !tbaa !11")
	if l := a.LocationOf(load); !a.MayOverwrite(store, &l) || a.Alias(l, a.LocationOf(store)) != MayAlias {
		t.Error("the store was taken to be elsewhere")
	}
}

func TestAnswersBetweenTrips(t *testing.T) {
	const start, end = "br label %loop; loop:; %u = phi ptr [%r, %entry], [%v, %loop]; %v = getelementptr i8, ptr %u, i64 4; ", "; br i1 %c, label %loop, label %end; end:"
	const scoped = "store i32 0, ptr %p, !noalias !23; %x = load i32, ptr %q, !alias.scope !23"
	for body, want := range map[string]bool{
		"store i32 0, ptr %v; %x = load i32, ptr %u": true,
		"store i32 0, ptr %p; %x = load i32, ptr %u": false,
		scoped: false,
		"call void @llvm.experimental.noalias.scope.decl(metadata !23); " + scoped: true,
	} {
		a, store, load := read(t, start+body+end)
		var flow analysis.Flow
		flow.Compute(a.f)
		now := a.LocationOf(load)
		if ever := a.Throughout(now, &flow.Loops, 1); a.MayWrite(store, &now) || a.MayWrite(store, &ever) != want {
			t.Errorf("%s: want %v", body, want)
		}
	}
}

func TestSafeLoads(t *testing.T) {
	for body, want := range map[string]bool{
		"%x = load i32, ptr %p":                                        false,
		"%x = load i32, ptr @h":                                        true,
		"%x = load volatile i32, ptr @h":                               false,
		"%x = load i64, ptr %d, align 4":                               true,
		"%x = load i64, ptr %d, align 8":                               false,
		"%u = getelementptr i32, ptr %a, i64 3; %x = load i32, ptr %u": true,
		"%u = getelementptr i32, ptr %a, i64 4; %x = load i32, ptr %u": false,
		"%m = call ptr @malloc(i64 4); %x = load i8, ptr %m":           false,
	} {
		if a, _, load := read(t, body); IsSafeToLoad(a.f, load) != want {
			t.Errorf("%s: want %v", body, want)
		}
	}
}
