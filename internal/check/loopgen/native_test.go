package loopgen

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/gollc/gollc/internal/backend"
	"github.com/gollc/gollc/internal/check/difftest"
	"github.com/gollc/gollc/internal/check/interp"
	"github.com/gollc/gollc/internal/check/testenv"
	"github.com/gollc/gollc/internal/driver"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/irparse"
)

// harness prints a line for each call, with a hash of all that it did. A call may fault rightly, since in the
// interpreter one buffer starts 2^32 bytes after another.
const harness = `#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
typedef unsigned long word;
extern word g[512];
static word hash, memory[2048];
void effect(word x) { hash = hash * 31 + x; }
static sigjmp_buf failed;
static void fail(int signal) { siglongjmp(failed, 1); }
static void run(int seed, word (*f)(), int a, int b, int c, word n, word m, int x, int y, int flag) {
  char *bytes = memcpy(memory, initial, sizeof memory);
  memset(g, 0, sizeof g), hash = 0;
  signal(SIGSEGV, fail);
  if (sigsetjmp(failed, 1)) return (void)printf("seed %d: fault\n", seed);
  effect(f(bytes + a, bytes + b, bytes + 8192 + c, n, m, x, y, flag));
  for (int i = 0; i < 2048; i++) effect(memory[i] ^ memory[i] >> 32 ^ g[i % 512]);
  printf("seed %d: %lx\n", seed, hash);
}
int main(void) {
`

// The back ends must be right about the vectors that the passes make, and about the strength of their addresses.
func TestOptimisedProgramsRunAsUnoptimisedOnesDo(t *testing.T) {
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("the programs run on x86-64 Linux")
	}
	module, main := nativeProgram(t, *firstSeed, *programs/6)
	for _, target := range difftest.Targets {
		t.Run(target.Name, func(t *testing.T) {
			if !target.Runs {
				t.Skip("the processor lacks these instructions")
			}
			testenv.Need(t, target.Tools()...)
			want, got := runNatively(t, target, 0, module, main), runNatively(t, target, 2, module, main)
			for i := range want {
				if got[i] != want[i] && !strings.HasSuffix(want[i], "fault") {
					t.Errorf("%s at -O2, and %s at -O0", got[i], want[i])
				}
			}
		})
	}
}

// nativeProgram returns a module of some functions, and C that calls them where their results are defined.
func nativeProgram(t *testing.T, first, count uint64) (module, main string) {
	var functions, calls strings.Builder
	buffers := Buffers(rand.New(rand.NewPCG(1, 1)))
	fmt.Fprintf(&calls, "static const unsigned char initial[] = {%s};\n%s",
		strings.Trim(strings.ReplaceAll(fmt.Sprintf("%d", slices.Concat(buffers...)), " ", ","), "[]"), harness)
	for seed := first; seed < first+count; seed++ {
		text := Generate(seed)
		file, err := irparse.Parse(text, irparse.Options{})
		var f ir.Func
		if err == nil {
			err = file.NewBodyReader().Read(file.Module.ByName[Name], &f)
		}
		if err != nil {
			t.Fatal(err)
		}
		functions.WriteString(strings.Replace(strings.TrimSuffix(text, prelude), "@"+Name+"(", fmt.Sprintf("@f%d(", seed), 1))
		machine, random := interp.Machine{Buffers: buffers, MaxSteps: 1000}, rand.New(rand.NewPCG(seed, 2))
		for range 4 {
			args := Arguments(random)
			outcome := machine.Run(&f, args...)
			isDefined := outcome.Status == interp.Returned && outcome.Result.State == interp.Defined &&
				!slices.ContainsFunc(outcome.Memory, func(o *interp.Object) bool { return slices.Max(o.States) != interp.Defined }) &&
				!slices.ContainsFunc(outcome.Events, func(e interp.Event) bool { return e.Args[0].State != interp.Defined })
			if isDefined {
				fmt.Fprintf(&calls, "  { word f%d(); run(%[1]d, f%[1]d", seed)
				for _, arg := range args {
					fmt.Fprintf(&calls, ", %d", int32(arg.Bits.Uint64()))
				}
				calls.WriteString("); }\n")
			}
		}
	}
	return functions.String() + prelude, calls.String() + "}\n"
}

func runNatively(t *testing.T, target difftest.Target, level int, module, main string) []string {
	config := driver.Config{Options: backend.Options{OptLevel: level, CPU: target.CPU, Features: target.Mattr()}, Triple: target.Triple, Jobs: 1}
	result, err := driver.Compile(context.Background(), driver.Input{Source: driver.Source{Name: "loops.ll", Text: module}}, config)
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	for name, text := range map[string][]byte{"loops.s": slices.Concat(result.Output...), "main.c": []byte(main)} {
		if err := os.WriteFile(filepath.Join(dir, name), text, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	var output []byte
	for _, command := range [][]string{
		{target.Triple + "-gcc", "-static", "-w", "loops.s", "main.c", "-o", "loops"}, append(slices.Clone(target.Emulator), "./loops"),
	} {
		cmd := exec.Command(command[0], command[1:]...)
		cmd.Dir = dir
		if output, err = cmd.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", command[0], err, output[max(len(output)-500, 0):])
		}
	}
	return strings.Split(string(output), "\n")
}
