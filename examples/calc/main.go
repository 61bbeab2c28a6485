// Calc is a compiler for a small language, built on llir and gollc. It turns an integer expression
// in x into a program that prints the expression's value for the x on its command line:
//
//	go run ./examples/calc '(x + 1) * (x - 1) / 2' > calc.s
//	gcc calc.s -o calc && ./calc 9
package main

import (
	"context"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io"
	"os"
	"strconv"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/gollc/gollc"
)

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: calc EXPRESSION")
		os.Exit(2)
	}
	if err := compile(os.Stdout, os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, "calc:", err)
		os.Exit(1)
	}
}

// compile writes the assembly of a program for this machine. The language's syntax is part of Go's.
func compile(w io.Writer, source string) error {
	tree, err := parser.ParseExpr(source)
	if err != nil {
		return err
	}
	module := ir.NewModule()
	formula := module.NewFunc("formula", types.I64, ir.NewParam("x", types.I64))
	body := formula.NewBlock("")
	result, err := lower(body, tree)
	if err != nil {
		return err
	}
	body.NewRet(result)
	addMain(module, formula)
	return gollc.CompileModule(context.Background(), w, module, gollc.Options{})
}

// lower appends the instructions that compute an expression.
func lower(b *ir.Block, tree ast.Expr) (value.Value, error) {
	switch e := tree.(type) {
	case *ast.ParenExpr:
		return lower(b, e.X)
	case *ast.BasicLit:
		n, err := strconv.ParseInt(e.Value, 0, 64)
		return constant.NewInt(types.I64, n), err
	case *ast.Ident:
		if e.Name == "x" {
			return b.Parent.Params[0], nil
		}
	case *ast.UnaryExpr:
		return lower(b, &ast.BinaryExpr{X: &ast.BasicLit{Value: "0"}, OpPos: e.OpPos, Op: e.Op, Y: e.X})
	case *ast.BinaryExpr:
		return lowerOperator(b, e)
	}
	return nil, fmt.Errorf("column %d: expected a number, x or an operator", tree.Pos())
}

func lowerOperator(b *ir.Block, e *ast.BinaryExpr) (value.Value, error) {
	left, err := lower(b, e.X)
	if err != nil {
		return nil, err
	}
	right, err := lower(b, e.Y)
	if err != nil {
		return nil, err
	}
	switch e.Op {
	case token.ADD:
		return b.NewAdd(left, right), nil
	case token.SUB:
		return b.NewSub(left, right), nil
	case token.MUL:
		return b.NewMul(left, right), nil
	case token.QUO:
		return b.NewSDiv(left, right), nil
	case token.REM:
		return b.NewSRem(left, right), nil
	}
	return nil, fmt.Errorf("column %d: the operators are + - * / and %%", e.OpPos)
}

// addMain adds: printf("%ld\n", formula(atol(argv[argc-1]))). Without an argument, x is 0.
func addMain(module *ir.Module, formula *ir.Func) {
	atol := module.NewFunc("atol", types.I64, ir.NewParam("", types.I8Ptr))
	printf := module.NewFunc("printf", types.I32, ir.NewParam("", types.I8Ptr))
	printf.Sig.Variadic = true
	format := module.NewGlobalDef("format", constant.NewCharArrayFromString("%ld\n\x00"))
	format.Linkage, format.Immutable = enum.LinkagePrivate, true

	argc, argv := ir.NewParam("argc", types.I32), ir.NewParam("argv", types.NewPointer(types.I8Ptr))
	b := module.NewFunc("main", types.I32, argc, argv).NewBlock("")
	last := b.NewGetElementPtr(types.I8Ptr, argv, b.NewSub(argc, constant.NewInt(types.I32, 1)))
	x := b.NewCall(atol, b.NewLoad(types.I8Ptr, last))
	b.NewCall(printf, constant.NewBitCast(format, types.I8Ptr), b.NewCall(formula, x))
	b.NewRet(constant.NewInt(types.I32, 0))
}
