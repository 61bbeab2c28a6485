//go:build linux

package jit_test

import (
	"context"
	"fmt"
	"log"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/types"

	"github.com/gollc/gollc/jit"
)

func Example() {
	module := ir.NewModule()
	x := ir.NewParam("x", types.Double)
	body := module.NewFunc("square", types.Double, x).NewBlock("")
	body.NewRet(body.NewFMul(x, x))

	engine, err := jit.New(jit.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer engine.Close()
	loaded, err := engine.LoadModule(context.Background(), module)
	if err != nil {
		log.Fatal(err)
	}
	square, err := jit.Func[func(float64) float64](loaded, "square")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(square(1.5))

	_, err = jit.Func[func(int) float64](loaded, "square")
	fmt.Println(err)
	// Output:
	// 2.25
	// jit: func(int) float64 does not fit @square: parameter 1 is double; use float64
}

func ExampleEngine_Define() {
	engine, err := jit.New(jit.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer engine.Close()
	if err := engine.Define("report", func(word string, length int) { fmt.Println(word, "has", length, "bytes") }); err != nil {
		log.Fatal(err)
	}
	loaded, err := engine.Load(context.Background(), "measure.ll", `
declare i64 @strlen(ptr)
declare void @report(ptr, i64)

define void @measure(ptr %word) {
  %length = call i64 @strlen(ptr %word)
  call void @report(ptr %word, i64 %length)
  ret void
}`)
	if err != nil {
		log.Fatal(err)
	}
	measure, err := jit.Func[func(string)](loaded, "measure")
	if err != nil {
		log.Fatal(err)
	}
	measure("gopher")
	// Output: gopher has 6 bytes
}

// A later module uses a variable of an earlier one, and so does Go.
func ExampleVar() {
	engine, err := jit.New(jit.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer engine.Close()
	first, err := engine.Load(context.Background(), "first.ll", "@total = global i64 40")
	if err != nil {
		log.Fatal(err)
	}
	second, err := engine.Load(context.Background(), "second.ll", `
@total = external global i64

define void @add(i64 %n) {
  %old = atomicrmw add ptr @total, i64 %n monotonic
  ret void
}`)
	if err != nil {
		log.Fatal(err)
	}
	add, _ := jit.Func[func(int)](second, "add")
	total, _ := jit.Var[int](first, "total")
	add(2)
	fmt.Println(*total)
	fmt.Println(first.Close())
	// Output:
	// 42
	// jit: second.ll is linked with first.ll; close it first
}
