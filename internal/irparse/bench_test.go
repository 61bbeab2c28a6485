package irparse

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/llir/llvm/asm"

	"github.com/gollc/gollc/internal/ir"
)

// typicalModule returns text with the mix of instructions that clang -O2 writes for C.
func typicalModule(functions int) string {
	var text strings.Builder
	text.WriteString("declare i32 @helper(ptr noundef, i32 noundef)\n")
	for i := range functions {
		fmt.Fprintf(&text, "define internal i32 @function%d(ptr noundef %%0, i32 noundef %%1) #0 {\n  br label %%3\n", i)
		const blocks, numbersPerBlock = 20, 7
		previous := 2
		for n := 3; n < 3+blocks*numbersPerBlock; n += numbersPerBlock {
			fmt.Fprintf(&text, `
%[2]d:                                               ; preds = %%%[1]d
  %%%[3]d = phi i32 [ %%1, %%%[1]d ], [ %%%[7]d, %%%[2]d ]
  %%%[4]d = getelementptr inbounds nuw i8, ptr %%0, i64 32
  %%%[5]d = load ptr, ptr %%%[4]d, align 8, !tbaa !0
  %%%[6]d = tail call i32 @helper(ptr noundef nonnull %%%[5]d, i32 noundef %%%[3]d) #0
  %%%[7]d = add nsw i32 %%%[6]d, -1
  store i32 %%%[7]d, ptr %%0, align 4, !tbaa !0
  %%%[8]d = icmp sgt i32 %%%[7]d, 0
  br i1 %%%[8]d, label %%%[2]d, label %%%[9]d
`, previous, n, n+1, n+2, n+3, n+4, n+5, n+6, n+7)
			previous = n
		}
		text.WriteString("\n  ret i32 %1\n}\n\n")
	}
	return text.String() + "attributes #0 = { nounwind }\n!0 = !{}\n"
}

func BenchmarkModulePass(b *testing.B) {
	src := typicalModule(200)
	b.SetBytes(int64(len(src)))
	for b.Loop() {
		if _, err := Parse(src, Options{}); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkReadAndVerify(b *testing.B) {
	src := typicalModule(200)
	file, err := Parse(src, Options{})
	if err != nil {
		b.Fatal(err)
	}
	b.SetBytes(int64(len(src)))
	b.ReportAllocs()
	instructions := 0
	for b.Loop() {
		if err := eachBody(file, func(f *ir.Func) { instructions += len(f.Sites) - 1 }); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(instructions), "ns/instruction")
}

func TestMetadataIsReadWithoutAllocating(t *testing.T) {
	for _, name := range []string{"modern.ll", "modern.bc"} {
		f := mustRead(t, sample(t, name), "debugged")
		meta, fields := f.Module.Meta, make([]ir.MDField, 0, 32)
		count := testing.AllocsPerRun(3, func() {
			meta.Node(f.Sites[1].Loc, fields)
			if scope := meta.Node(meta.Location(f.Sites[1].Loc).Scope, fields); len(scope.Fields) == 0 {
				t.Errorf("%s: the scope is %+v", name, scope)
			}
		})
		if count > 0 {
			t.Errorf("%s: %v allocations", name, count)
		}
	}
}

func TestReadingDoesNotAllocate(t *testing.T) {
	file, err := Parse(typicalModule(1), Options{})
	if err != nil {
		t.Fatal(err)
	}
	r, f := file.NewBodyReader(), new(ir.Func)
	if count := testing.AllocsPerRun(3, func() { err = r.Read(file.Module.ByName["function0"], f) }); count > 0 || err != nil {
		t.Errorf("%v allocations, and error %v", count, err)
	}
}

var readFile = flag.String("file", "", "a file of text or bitcode for BenchmarkFile")

// BenchmarkFile reads a whole file without verifying it. To compare the readers, give it both forms of a module.
func BenchmarkFile(b *testing.B) { benchmarkInput(b, Input{Text: givenFile(b)}) }

// BenchmarkInMemory is BenchmarkFile for the module that llir makes of the file.
func BenchmarkInMemory(b *testing.B) {
	m, err := asm.ParseString("", givenFile(b))
	if err != nil {
		b.Skip(err)
	}
	benchmarkInput(b, Input{Module: m})
}

func givenFile(b *testing.B) string {
	data, err := os.ReadFile(*readFile)
	if err != nil {
		b.Skip("give a file with -file")
	}
	return string(data)
}

func benchmarkInput(b *testing.B, in Input) {
	for b.Loop() {
		file, err := Open([]Input{in}, Options{Parser: Native})
		if err != nil {
			b.Fatal(err)
		}
		r, f := file.NewBodyReader(), new(ir.Func)
		for _, g := range file.Module.Globals {
			if g.Function != nil && g.Defined {
				if err := r.Read(g, f); err != nil {
					b.Fatal(err)
				}
			}
		}
	}
}
