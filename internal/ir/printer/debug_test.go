package printer_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/gollc/gollc/internal/check/testenv"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/printer"
	"github.com/gollc/gollc/internal/irparse"
)

// In this module, all but the first instruction have the locations of a callee.
const inlinedModule = `
define void @outer(i64 %x) !dbg !3 {
  %call = add i64 %x, 1, !dbg !DILocation(line: 10, scope: !3)
    #dbg_value(i64 %x, !6, !DIExpression(DW_OP_LLVM_fragment, 64, 64), !DILocation(line: 20, scope: !4))
  br label %loop, !dbg !DILocation(line: 30, scope: !5, inlinedAt: !DILocation(line: 21, scope: !4))
loop:
  br label %loop, !dbg !DILocation(line: 22, column: 4, scope: !4), !llvm.loop !7
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1)
!1 = !DIFile(filename: "a.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "outer", type: !8, unit: !0)
!4 = distinct !DISubprogram(name: "middle", type: !8, unit: !0)
!5 = distinct !DISubprogram(name: "inner", type: !8, unit: !0)
!6 = !DILocalVariable(name: "x", scope: !4)
!7 = distinct !{!7, !DILocation(line: 22, scope: !4), !{!"llvm.loop.mustprogress"}}
!8 = !DISubroutineType(types: null)`

func TestInlinedCodeIsValid(t *testing.T) {
	file, err := irparse.Parse(inlinedModule, irparse.Options{KeepText: true})
	if err != nil {
		t.Fatal(err)
	}
	var f ir.Func
	if err := file.NewBodyReader().Read(file.Module.Globals[0], &f); err != nil {
		t.Fatal(err)
	}
	for origin := 2; origin < len(f.Sites); origin++ {
		f.Sites[origin].InlinedAt = 1
	}
	f.Sites[3].NoLine = true
	for record := range f.Records(f.Terminator(f.Entry())) {
		record.Fragment = ir.Fragment{Offset: 8, Size: 16}
	}
	text := string(printer.Module(nil, f.Module, []*printer.Body{new(printer.Printer).Body(&f)}))
	if !strings.Contains(text, "!DIExpression(DW_OP_LLVM_fragment, 72, 16)") || !strings.Contains(text, "llvm.loop.mustprogress") {
		t.Errorf("the fragment or the loop's property is lost:\n%s", text)
	}

	if file, err = irparse.Parse(text, irparse.Options{}); err == nil {
		err = file.NewBodyReader().Read(file.Module.Globals[0], &f)
	}
	if err != nil {
		t.Fatal(err)
	}
	for origin, want := range [][]uint32{1: {10}, 2: {30, 21, 10}, 3: {0, 10}, 4: {20, 10}} {
		var lines []uint32
		for at := f.Sites[origin].Loc; at != 0; at = f.Module.Meta.Location(at).InlinedAt {
			lines = append(lines, f.Module.Meta.Location(at).Line)
		}
		if !slices.Equal(lines, want) {
			t.Errorf("site %d is on the lines %v, want %v", origin, lines, want)
		}
	}

	command := exec.Command(testenv.Tool(t, "opt"), "-disable-output")
	command.Stdin = strings.NewReader(text)
	if out, err := command.CombinedOutput(); err != nil || len(out) > 0 {
		t.Errorf("%v\n%s", err, out)
	}
}
