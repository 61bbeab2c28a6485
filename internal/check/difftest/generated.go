package difftest

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gollc/gollc/internal/check/irgen"
)

// Check tests some cases in one program, and returns the first failure or nil.
func (t *Tester) Check(cases []*irgen.Case) *Failure {
	output, stage, err := t.runCases(cases)
	if stage != Running && len(cases) > 1 {
		if failure := t.Check(cases[:len(cases)/2]); failure != nil {
			return failure
		}
		if failure := t.Check(cases[len(cases)/2:]); failure != nil {
			return failure
		}
	}
	for i, c := range cases {
		fail := func(stage Stage, err error) *Failure { return &Failure{c.Seed, stage, err.Error(), Program(c)} }
		want, wantErr := c.Expected()
		switch {
		case wantErr != nil:
			return fail(Preparing, wantErr)
		case err != nil && (len(output) < len(want) || i == len(cases)-1):
			return fail(stage, err)
		case !bytes.HasPrefix(output, want):
			return fail(stage, difference(output, want))
		}
		output = output[len(want):]
	}
	return nil
}

// Shrink returns the failure of the smallest part of a case that fails at the same stage.
func (t *Tester) Shrink(c *irgen.Case, failure *Failure) *Failure {
	irgen.Shrink(c, func(smaller *irgen.Case) bool {
		again := t.Check([]*irgen.Case{smaller})
		if again == nil || again.Stage != failure.Stage {
			return false
		}
		failure = again
		return true
	})
	return failure
}

func difference(got, want []byte) error {
	at := 0
	for at < len(got) && got[at] == want[at] {
		at++
	}
	start := at &^ 7
	return fmt.Errorf("from byte %d, the output is [% x] and should be [% x]",
		start, got[start:min(start+16, len(got), len(want))], want[start:min(start+16, len(want))])
}

func (t *Tester) runCases(cases []*irgen.Case) ([]byte, Stage, error) {
	var ours, theirs strings.Builder
	hasForeign := false
	for _, c := range cases {
		for _, function := range c.Functions {
			definer, declarer := &ours, &theirs
			if function.Foreign {
				definer, declarer, hasForeign = &theirs, &ours, true
			}
			definer.WriteString(function.Definition)
			declarer.WriteString(function.Declaration)
		}
	}
	if err := os.WriteFile(filepath.Join(t.Dir, "test.ll"), []byte(ours.String()+harness(cases)), 0o644); err != nil {
		return nil, Preparing, err
	}
	if !hasForeign {
		return t.buildAndRun()
	}
	if err := os.WriteFile(filepath.Join(t.Dir, "foreign.ll"), []byte(theirs.String()), 0o644); err != nil {
		return nil, Preparing, err
	}
	if _, err := t.run(toolTimeout, "clang", "--target="+t.Target.Triple, "-O1", "-Xclang", "-disable-llvm-passes", "-fPIC", "-w", "-c", "foreign.ll"); err != nil {
		return nil, Preparing, err
	}
	return t.buildAndRun("foreign.o")
}

// Program returns a module that runs the cases and writes their outputs one after another.
func Program(cases ...*irgen.Case) string {
	var text strings.Builder
	for _, c := range cases {
		for _, function := range c.Functions {
			text.WriteString(function.Definition)
		}
	}
	return text.String() + harness(cases)
}

func harness(cases []*irgen.Case) string {
	var data, calls strings.Builder
	for _, c := range cases {
		fmt.Fprintf(&data, "@%s.in = constant [%d x i8] c\"", c.Name, len(c.Input))
		for _, b := range c.Input {
			fmt.Fprintf(&data, `\%02X`, b)
		}
		fmt.Fprintf(&data, "\", align %d\n@%s.out = global [%d x i8] zeroinitializer, align %[1]d\n", irgen.BufferAlign, c.Name, c.OutputSize)
		fmt.Fprintf(&calls, "  call void @%s(ptr @%[1]s.in, ptr @%[1]s.out) noinline\n", c.Name)
		fmt.Fprintf(&calls, "  call i64 @write(i32 1, ptr @%s.out, i64 %d)\n", c.Name, c.OutputSize)
	}
	return fmt.Sprintf("define i32 @main() {\n%s  ret i32 0\n}\n\ndeclare i64 @write(i32, ptr, i64)\n%s\n%s", &calls, irgen.Declarations, &data)
}
