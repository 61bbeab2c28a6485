package alias

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/gollc/gollc/internal/check/interp"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/irparse"
)

// randomAddress returns instructions that compute %name from %p, %i and %j.
func randomAddress(random *rand.Rand, name string) string {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	arithmetic := func() string { return pick("add", "add", "mul", "shl") + pick("", " nsw", " nuw") }
	return strings.ReplaceAll(fmt.Sprintf(`
  %%#.narrow = %s i8 %s, %s
  %%#.wide = %s i8 %s to i64
  %%#.index = %s i64 %%#.wide, %s
  %%#.element = getelementptr %s %s, ptr %%p, %s
  %%# = getelementptr %s i8, ptr %%#.element, i64 %d`,
		pick(arithmetic(), arithmetic(), "or disjoint", "and"), pick("%i", "%i", "%j"), pick("1", "2", "3", "-1"),
		pick("zext", "sext"), pick("%#.narrow", "%i"),
		arithmetic(), pick("1", "2", "3"),
		pick("", "nusw", "nusw"), pick("i8", "i32", "[3 x i32]"), pick("i64 %#.index", "i64 %#.wide", "i8 %#.narrow", "i8 %i", "i64 0"),
		pick("", "nusw", "nusw"), 4*random.IntN(5)-8), "#", name)
}

func TestDifferencesAgreeWithRuns(t *testing.T) {
	const size = 4
	var answers [MustAlias + 1]int
	for seed := range uint64(4000) {
		random := rand.New(rand.NewPCG(seed, 0))
		text := "define i64 @f(ptr %p, i8 %i, i8 %j) {" + randomAddress(random, "u") + randomAddress(random, "v") + `
  %x = ptrtoint ptr %u to i64
  %y = ptrtoint ptr %v to i64
  %distance = sub i64 %x, %y
  ret i64 %distance
}`
		file, err := irparse.Parse(text, irparse.Options{})
		f := &ir.Func{}
		if err == nil {
			err = file.NewBodyReader().Read(file.Module.ByName["f"], f)
		}
		if err != nil {
			t.Fatal(text, err)
		}
		var a Analysis
		var machine interp.Machine
		a.Reset(f)
		integers := f.Args(f.Arg(f.Terminator(f.Entry()), 0))
		answer := a.Alias(a.At(f.Arg(integers[0], 0), size), a.At(f.Arg(integers[1], 0), size))
		answers[answer]++
		for try := 0; try < 40 && answer != MayAlias; try++ {
			input := func() interp.Value { return interp.Const(ir.I8, random.Uint64N(4)<<6+random.Uint64N(9)-4) } // near where it wraps
			result := machine.Run(f, interp.Const(ir.Ptr, 1<<20), input(), input()).Result
			distance := int64(result.Bits.Uint64())
			if result.State == interp.Defined && compareAt(distance, size, size) != answer {
				t.Fatalf("the answer is %d, but the addresses may be %d apart:\n%s", answer, distance, text)
			}
		}
	}
	if answers[NoAlias] == 0 || answers[MustAlias] == 0 {
		t.Errorf("some answers were never given: %v", answers)
	}
}
