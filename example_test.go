package gollc_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"strings"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/types"

	"github.com/gollc/gollc"
)

func ExampleCompile() {
	const source = `
define i64 @element(ptr %array, i64 %i) {
  %address = getelementptr i64, ptr %array, i64 %i
  %value = load i64, ptr %address
  ret i64 %value
}`
	var assembly strings.Builder
	if err := gollc.Compile(context.Background(), &assembly, source, gollc.Options{Triple: "x86_64-linux-gnu"}); err != nil {
		log.Fatal(err)
	}
	printInstructions(assembly.String())
	// Output:
	// movq (%rdi,%rsi,8), %rax
	// retq
}

func ExampleCompileModule() {
	module := ir.NewModule()
	x := ir.NewParam("x", types.Double)
	body := module.NewFunc("square", types.Double, x).NewBlock("")
	body.NewRet(body.NewFMul(x, x))

	var assembly strings.Builder
	if err := gollc.CompileModule(context.Background(), &assembly, module, gollc.Options{Triple: "x86_64-linux-gnu"}); err != nil {
		log.Fatal(err)
	}
	printInstructions(assembly.String())
	// Output:
	// mulsd %xmm0, %xmm0
	// retq
}

func ExampleError() {
	const source = "define i32 @f() {\n  ret i32 %x\n}\n"
	err := gollc.Compile(context.Background(), io.Discard, source, gollc.Options{Filename: "f.ll", Triple: "x86_64"})
	if fault, ok := errors.AsType[*gollc.Error](err); ok {
		fmt.Println(fault.Filename, fault.Line, fault.Column)
	}
	// Output: f.ll 2 11
}

// printInstructions leaves out the labels, directives and comments.
func printInstructions(assembly string) {
	for line := range strings.Lines(assembly) {
		if line[0] == '\t' && line[1] != '.' {
			fmt.Println(strings.Join(strings.Fields(line), " "))
		}
	}
}
