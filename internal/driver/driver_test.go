package driver

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/gollc/gollc/internal/backend"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/irparse"
)

// sampleModule returns functions of several sizes, with loops, switches, calls, floats and locals.
func sampleModule(functions int) string {
	var text strings.Builder
	text.WriteString("@total = global i64 0\ndeclare i32 @outside(ptr, double)\n")
	for i := range functions {
		var steps strings.Builder
		last := 1 + i*7%12
		for step := range last {
			fmt.Fprintf(&steps, "  %%at%[1]d = getelementptr i32, ptr %%p, i32 %%v%[1]d\n  %%w%[1]d = load i32, ptr %%at%[1]d\n"+
				"  %%m%[1]d = mul i32 %%w%[1]d, %[3]d\n  %%v%[2]d = xor i32 %%m%[1]d, %%i\n", step, step+1, step+i+2)
		}
		fmt.Fprintf(&text, `define i32 @f%[1]d(ptr %%p, i32 %%n, double %%x) {
entry:
  %%local = alloca [%[2]d x i32]
  br label %%loop
loop:
  %%i = phi i32 [ 0, %%entry ], [ %%next, %%latch ]
  %%v0 = phi i32 [ %%n, %%entry ], [ %%v%[2]d, %%latch ]
%[3]s  switch i32 %%v%[2]d, label %%latch [ i32 0, label %%call  i32 1, label %%add  i32 2, label %%done  i32 4, label %%add ]
call:
  %%y = fmul double %%x, %[1]d.5
  %%r = call i32 @outside(ptr %%local, double %%y)
  br label %%latch
add:
  %%wide = sext i32 %%i to i64
  store i64 %%wide, ptr @total
  br label %%latch
latch:
  %%next = add i32 %%i, 1
  %%more = icmp slt i32 %%next, %%n
  br i1 %%more, label %%loop, label %%done
done:
  ret i32 %%v%[2]d
}
`, i, last, &steps)
	}
	return text.String()
}

func configFor(triple string, jobs int) Config {
	return Config{Options: backend.Options{OptLevel: 2}, Triple: triple, Jobs: jobs}
}

// transcript returns everything that a run has to say.
func transcript(t *testing.T, source string, config Config) string {
	result, err := Compile(t.Context(), Input{Source: Source{"a.ll", source}}, config)
	var text strings.Builder
	if _, err := result.Output.WriteTo(&text); err != nil {
		t.Fatal(err)
	}
	fmt.Fprintln(&text, err, result.Warnings, result.Remarks, result.Counts, result.Snapshots)
	return text.String()
}

// Run this one with -race too.
func TestSameForAnyNumberOfWorkers(t *testing.T) {
	source := sampleModule(60)
	for _, target := range Targets {
		config := configFor(string(target.Arch), 1)
		config.Rewrites.Stats, config.Rewrites.Remarks = true, regexp.MustCompile("")
		want := transcript(t, source, config)
		if !strings.Contains(want, "\n<nil> []") {
			t.Fatalf("%s: %.500s", target.Arch, want)
		}
		for _, config.Jobs = range []int{2, 7, 100} {
			if transcript(t, source, config) != want {
				t.Errorf("%s: %d workers differ from one", target.Arch, config.Jobs)
			}
		}
	}
}

func TestFirstErrorIsReported(t *testing.T) {
	source := "define void @small() {\n  ret i32 0\n}\n" + strings.ReplaceAll(sampleModule(20), "ret i32", "ret i64")
	for _, jobs := range []int{1, 8} {
		if got := transcript(t, source, configFor("x86_64", jobs)); !strings.HasPrefix(got, "a.ll:2:") {
			t.Errorf("with %d workers: %s", jobs, got)
		}
	}
}

func TestBugNamesFunctionAndStage(t *testing.T) {
	s := newSession(Input{Source: Source{Text: sampleModule(3)}}, Config{})
	result, err := s.run(func() error {
		if err := s.read(irparse.Options{}); err != nil {
			return err
		}
		return s.runLargestFirst(t.Context(), s.ownFunctions(), func(w *worker, g *ir.Global) error {
			if w.stage = StageSimplify; g.Name == "f1" {
				w.body.Node(1 << 20)
			}
			return nil
		})
	})
	bug, ok := errors.AsType[*InternalError](err)
	if !ok || !strings.HasPrefix(bug.Error(), "internal error in stage simplify of @f1: runtime error") || result.Output != nil {
		t.Errorf("got %v", err)
	}
}

func TestCancellingEndsAFunctionAtItsNextStage(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	s := newSession(Input{Source: Source{Text: sampleModule(1)}}, configFor("x86_64", 1))
	if err := s.open(); err != nil {
		t.Fatal(err)
	}
	err := s.runLargestFirst(ctx, s.ownFunctions(), func(w *worker, g *ir.Global) error {
		cancel()
		return w.compile(g)
	})
	if stage := s.workers[0].stage; !errors.Is(err, context.Canceled) || stage != StageRead {
		t.Errorf("got %v, in stage %s", err, stage)
	}
}

func TestPlaces(t *testing.T) {
	s := newSession(Input{Source: Source{"a.ll", "\uFEFF;ne\r\n\t;\u00e9two\n"}, Library: Source{"lib.ll", ";\n;z"}}, Config{})
	if err := s.read(irparse.Options{}); err != nil {
		t.Fatal(err)
	}
	for pos, want := range map[ir.Pos]string{
		0: "a.ll:1:1 ;ne ^", 5: "a.ll:1:3 ;ne   ^", 12: "a.ll:2:5 \t;étwo \t  ^", 16: "a.ll:3:1  ", 20: "lib.ll:2:2 ;z  ^",
	} {
		d := s.diagnose(pos, Error, "")
		if line, caret := d.Excerpt(); d.Place()+" "+line+" "+caret != want {
			t.Errorf("at %d: got %s, %q, %q; want %q", pos, d.Place(), line, caret, want)
		}
	}
}

func TestLongLineIsCut(t *testing.T) {
	d := Diagnostic{Column: 5001, Text: strings.Repeat("a", 5000) + "X\x1b" + strings.Repeat("b", 5000)}
	line, caret := d.Excerpt()
	if len(line) > 200 || line[len(caret)-1] != 'X' || strings.Contains(line, "\x1b") {
		t.Errorf("got\n%s\n%s", line, caret)
	}
}
