//go:build linux

package main

import (
	"bytes"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/gollc/gollc/internal/check/testenv"
)

var program = flag.String("ir", "../../examples/hello.ll", "the program for BenchmarkTimeToMain, as text")

// BenchmarkTimeToMain runs golli and lli on a program whose main has been set aside for one that returns at once.
func BenchmarkTimeToMain(b *testing.B) {
	text, err := os.ReadFile(*program)
	if err != nil {
		b.Fatal(err)
	}
	text = append(bytes.ReplaceAll(text, []byte("@main("), []byte("@formerMain(")), "\ndefine i32 @main() { ret i32 0 }\n"...)
	path := filepath.Join(b.TempDir(), "program.ll")
	if err := os.WriteFile(path, text, 0o666); err != nil {
		b.Fatal(err)
	}
	for _, runner := range [...]struct{ name, path string }{{"golli", os.Args[0]}, {"lli", testenv.Tool(b, "lli")}} {
		b.Run(runner.name, func(b *testing.B) {
			var cpu time.Duration
			for b.Loop() {
				command := exec.Command(runner.path, "-jit-kind=orc", "-O2", path)
				command.Env = append(os.Environ(), "BE_GOLLI=1")
				if out, err := command.CombinedOutput(); err != nil {
					b.Fatalf("%v\n%s", err, out)
				}
				cpu += command.ProcessState.UserTime() + command.ProcessState.SystemTime()
			}
			b.ReportMetric(float64(cpu)/float64(b.N), "cpu-ns/op")
		})
	}
}
