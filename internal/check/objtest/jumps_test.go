package objtest_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/gollc/gollc/internal/check/testenv"
	"github.com/gollc/gollc/internal/driver"
)

var seeds = flag.Uint64("seeds", 4, "how many modules of random jumps to compare")

// randomJumps returns functions whose branches, and tail calls of one another, lie near the limit of a short
// jump. Some are not aligned, and others have padding within, so each jump that grows moves the others.
func randomJumps(seed uint64) string {
	const functions = 150
	r, out := rand.New(rand.NewPCG(seed, 0)), &strings.Builder{}
	for f := range functions {
		attribute, paddings := "", []string{"", "", ".p2align 3", ".p2align 4"}
		if r.IntN(3) == 0 {
			attribute, paddings = "optsize", paddings[:1]
		}
		fmt.Fprintf(out, "define internal void @f%d(ptr %%p) noinline uwtable %s {\n  br label %%b0\n", f, attribute)
		blocks := 1 + r.IntN(1+r.IntN(6))
		for b := range blocks {
			padding := paddings[r.IntN(len(paddings))]
			fmt.Fprintf(out, "b%d:\n  call void asm sideeffect \".skip %d, 0x90; %s\", \"\"()\n", b, r.IntN(70), padding)
			fmt.Fprintf(out, "  %%c%d = load volatile i1, ptr %%p\n  br i1 %%c%[1]d, label %%b%d, label %%b%d\n", b, b+1, r.IntN(blocks+2))
		}
		for b := blocks; b < blocks+2; b++ {
			fmt.Fprintf(out, "b%d:\n  tail call void @f%d(ptr %%p)\n  ret void\n", b, min(max(f+r.IntN(4)-1, 0), functions-1))
		}
		fmt.Fprintf(out, "}\n@keep%d = constant ptr @f%[1]d\n", f)
	}
	return out.String()
}

func TestJumpsAreAsShortAsLLVMs(t *testing.T) {
	llvmMC := testenv.Tool(t, "llvm-mc")
	for seed := range *seeds {
		compare(t, llvmMC, "x86_64-linux-gnu", driver.Source{Name: fmt.Sprint("seed", seed), Text: randomJumps(seed)})
	}
}
