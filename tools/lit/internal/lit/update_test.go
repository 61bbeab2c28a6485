package lit

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gollc/gollc/internal/check/testenv"
)

func update(t *testing.T, runner *Runner, path string, want Status) string {
	t.Helper()
	result := runner.Update(t.Context(), path)
	text, err := os.ReadFile(path)
	if err != nil || result.Status != want {
		t.Fatalf("%v, %v\n%s\n%s", result.Status, err, result.Log, text)
	}
	return string(text)
}

func TestUpdateIR(t *testing.T) {
	runner, dir := newRunner(t, "sed '/^ *;/d'")
	const before = `; RUN: opt < %s | FileCheck %s
; RUN: echo done | FileCheck %s --check-prefix=MINE
%pair = type { i32, i32 }
; CHECK-LABEL: @f(
; CHECK: stale
define i32 @f(i32 %a.b, ptr %a_b) #0 {
; CHECK: stale
; MINE: done
  ; A comment.
  %1 = load %pair, ptr %a_b, !tbaa !7
  br label %exit

exit: ; preds = %0
  store [1 x [1 x i8]] [[1 x i8] c"%"], ptr %a_b
  ret i32 %a.b
}
`
	const checks = `; CHECK-LABEL: define i32 @f(
; CHECK-SAME: i32 [[A_B:%.*]], ptr [[A_B_1:%.*]]) #{{[0-9]+}} {
; CHECK-NEXT:    [[TMP1:%.*]] = load %pair, ptr [[A_B_1]], !tbaa !{{[0-9]+}}
; CHECK-NEXT:    br label %[[EXIT:.*]]
; CHECK:       [[EXIT]]:
; CHECK-NEXT:    store [1 x [1 x i8]] {{\[\[}}1 x i8] c"%"], ptr [[A_B_1]]
; CHECK-NEXT:    ret i32 [[A_B]]
;
`
	want := generatedNote + " by lit --update\n" + strings.NewReplacer("; CHECK-LABEL: @f(\n; CHECK: stale\n", "", "; CHECK: stale\n", checks).Replace(before)
	for _, newline := range []string{"\n", "\r\n"} {
		path := write(t, filepath.Join(dir, "a.ll"), strings.ReplaceAll(before, "\n", newline))
		for range 2 {
			if got := update(t, runner, path, Pass); got != strings.ReplaceAll(want, "\n", newline) {
				t.Errorf("got\n%s\nwant\n%s", got, want)
			}
		}
	}
}

func TestUpdateLeavesTheFileOnFailure(t *testing.T) {
	runner, dir := newRunner(t, `sed "/^;/d; s/ret i32 0/ret i32 $1/"`)
	const function = "define i32 @f() {\n; CHECK: mine\n  ret i32 0\n}\n"
	for runs, want := range map[string]Status{
		"; RUN: llc 1 < %s | FileCheck %s\n; RUN: llc 2 < %s | FileCheck %s\n": Unresolved,
		"; RUN: llc 1 < %s | FileCheck %s\n; RUN: false\n":                     Fail,
	} {
		if got := update(t, runner, write(t, filepath.Join(dir, "a.ll"), runs+function), want); got != runs+function {
			t.Errorf("the file became\n%s", got)
		}
	}
}

func TestUpdateAssembly(t *testing.T) {
	runner, dir := newRunner(t, "exec "+testenv.Tool(t, "llc")+` "$@"`)
	path := write(t, filepath.Join(dir, "a.ll"), `; RUN: llc < %s -mtriple=x86_64-linux | FileCheck %s --check-prefixes=ALL,X86,SSE
; RUN: llc < %s -mtriple=x86_64-linux -mattr=+avx | FileCheck %s --check-prefixes=ALL,X86,AVX
; RUN: llc < %s -mtriple=aarch64-linux | FileCheck %s --check-prefixes=ALL,A64
; RUN: llc < %s -mtriple=arm64-apple-macos | FileCheck %s --check-prefix=MAC
; RUN: llc < %s -mtriple=nvptx64 | FileCheck %s --check-prefix=PTX
define i32 @same(i32 %a) {
  ret i32 %a
}

define double @differs(
    double %a) {
  %sum = fadd double %a, 0.1
  ret double %sum
}
`)
	first := update(t, runner, path, Pass)
	for _, want := range []string{
		"; X86-LABEL: same:\n; X86:       # %bb.0:\n; X86-NEXT:    movl %edi, %eax\n; X86-NEXT:    retq\n;\n",
		`; SSE-NEXT:    addsd {{\.?LCPI[0-9]+_[0-9]+}}(%rip), %xmm0`,
		"double %a) {\n; SSE-LABEL: differs:", "; AVX-NEXT:    vaddsd", "; A64-NEXT:    fadd d0", "; MAC-LABEL: same:\n; MAC:       ; %bb.0:",
		"; PTX-LABEL: same(\n; PTX:       {\n", "; PTX-EMPTY:\n", "; PTX-NEXT:    ret;\n;\n", "; ALL: {{.*}}\n",
	} {
		if !strings.Contains(first, want) {
			t.Errorf("no %q in\n%s", want, first)
		}
	}
	if second := update(t, runner, path, Pass); second != first {
		t.Errorf("a second update gave\n%s\nafter\n%s", second, first)
	}
}
