//go:build linux

package jit_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"testing"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"

	"github.com/gollc/gollc"
	"github.com/gollc/gollc/internal/check/testenv"
	"github.com/gollc/gollc/jit"
)

// sumOfSquares returns a function of ten instructions, with a loop.
func sumOfSquares() *ir.Module {
	module, n := ir.NewModule(), ir.NewParam("n", types.I64)
	f := module.NewFunc("sum", types.I64, n)
	entry, loop, done := f.NewBlock(""), f.NewBlock(""), f.NewBlock("")
	zero, one := constant.NewInt(types.I64, 0), constant.NewInt(types.I64, 1)
	entry.NewBr(loop)
	i, before := loop.NewPhi(ir.NewIncoming(one, entry)), loop.NewPhi(ir.NewIncoming(zero, entry))
	total, next := loop.NewAdd(before, loop.NewMul(i, i)), loop.NewAdd(i, one)
	i.Incs, before.Incs = append(i.Incs, ir.NewIncoming(next, loop)), append(before.Incs, ir.NewIncoming(total, loop))
	loop.NewCondBr(loop.NewICmp(enum.IPredSLE, next, n), loop, done)
	done.NewRet(done.NewSub(total, n))
	return module
}

func loadCallAndClose(s *session) {
	m, err := s.LoadModule(s.Context(), sumOfSquares())
	s.check(err)
	equal(s, function[func(int) int](s, m, "sum")(10), 375)
	s.check(m.Close())
}

// BenchmarkFirstResult goes from llir to a result in process, and beside it only as far as a shared library.
func BenchmarkFirstResult(b *testing.B) {
	b.Run("jit", func(b *testing.B) {
		s := start(b, jit.Options{})
		b.ReportAllocs()
		for b.Loop() {
			loadCallAndClose(s)
		}
	})
	b.Run("gollc+gcc", func(b *testing.B) {
		gcc, library := testenv.Tool(b, "gcc"), filepath.Join(b.TempDir(), "sum.so")
		for b.Loop() {
			var assembly bytes.Buffer
			if err := gollc.CompileModule(b.Context(), &assembly, sumOfSquares(), gollc.Options{}); err != nil {
				b.Fatal(err)
			}
			link := exec.Command(gcc, "-shared", "-xassembler", "-", "-o", library)
			link.Stdin = &assembly
			if out, err := link.CombinedOutput(); err != nil {
				b.Fatalf("%v\n%s", err, out)
			}
		}
	})
}

// BenchmarkMemory reports how far the resident memory grows over 10,000 loads and closes, once it is warm.
func BenchmarkMemory(b *testing.B) {
	s := start(b, jit.Options{})
	residentAfter := func(loads int) float64 {
		for range loads {
			loadCallAndClose(s)
		}
		debug.FreeOSMemory()
		text, err := os.ReadFile("/proc/self/statm")
		s.check(err)
		var mapped, resident int
		_, err = fmt.Sscan(string(text), &mapped, &resident)
		s.check(err)
		return float64(resident*os.Getpagesize()) / 1024
	}
	before := residentAfter(1000)
	for b.Loop() {
		b.ReportMetric(residentAfter(10_000)-before, "KiB-grown")
	}
	b.ReportMetric(before, "KiB-before")
}

func BenchmarkCall(b *testing.B) {
	s := start(b, jit.Options{})
	s.check(s.Define("host", func(x int) int { return x }))
	m := s.load("declare i64 @host(i64)\ndefine i64 @in(i64 %x) { ret i64 %x }\ndefine i64 @back(i64 %x) {\n %y = call i64 @host(i64 %x)\n ret i64 %y\n}")
	for _, name := range []string{"in", "back"} {
		b.Run(name, func(b *testing.B) {
			f := function[func(int) int](s, m, name)
			for b.Loop() {
				f(1)
			}
		})
	}
}
