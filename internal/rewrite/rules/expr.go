package rules

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/gollc/gollc/internal/ir"
)

// expression is a guard or a computed constant, or a part of one, as Go. A number is a uint64;
// one that has a type wraps at that type's width.
type expression struct {
	code string
	sort sort
	typ  *Type
}

// addGuard compiles a condition. Guards run before the questions of legality, which cost more.
func (r *Rule) addGuard(guard ast.Expr, forProfit bool) {
	ast.Inspect(guard, func(n ast.Node) bool {
		name, ok := n.(*ast.Ident)
		if ok && !forProfit && functions[name.Name].purpose == profit {
			failf("%s says nothing about correctness: put it after \"when\"", name.Name)
		}
		if ok {
			r.mentions[name.Name]++
		}
		return true
	})
	code := r.compile(guard, sortTruth).code
	if forProfit {
		code = "(e.IgnoreProfit || " + code + ")"
	}
	r.valueTests = slices.Insert(r.valueTests, 0, code)
}

func (r *Rule) compilePred(op ir.Op, expr ast.Expr) string {
	if p, ok := findPred(op, types.ExprString(expr)); ok {
		return "uint64(" + goPred(p) + ")"
	}
	return "uint64(" + r.compile(expr, sortPred).code + ")"
}

func (r *Rule) compile(expr ast.Expr, want sort) expression {
	x := r.compileAny(expr)
	if x.sort != want && (want != sortTyped || x.typ == nil) {
		failf("%s is %s, not %s", types.ExprString(expr), x.sort, want)
	}
	return x
}

func (r *Rule) compileAny(expr ast.Expr) expression {
	switch expr := expr.(type) {
	case *ast.ParenExpr:
		return r.compileAny(expr.X)
	case *ast.BasicLit:
		if expr.Kind == token.INT {
			return expression{"uint64(" + expr.Value + ")", sortNumber, nil}
		}
	case *ast.Ident:
		return r.compileName(expr.Name)
	case *ast.UnaryExpr:
		switch expr.Op {
		case token.NOT:
			return expression{"!" + r.compile(expr.X, sortTruth).code, sortTruth, nil}
		case token.SUB, token.XOR:
			x := r.compile(expr.X, sortNumber)
			return wrapped(expr.Op.String()+x.code, x.typ)
		}
	case *ast.BinaryExpr:
		return r.compileBinary(expr)
	case *ast.CallExpr:
		return r.compileCall(expr)
	}
	failf("cannot use %s in a guard or a constant", types.ExprString(expr))
	return expression{}
}

func (r *Rule) compileName(name string) expression {
	if p, ok := findPred(ir.OpICmp, name); ok {
		return expression{goPred(p), sortPred, nil}
	}
	switch t := r.lookUp(name); {
	case t.AuxName == name && t.Op == ir.OpSExtInReg:
		return expression{name, sortNumber, nil}
	case t.AuxName == name:
		return expression{name, sortPred, nil}
	case t.Form == Constant:
		return expression{name, sortNumber, t.Type}
	default:
		return expression{name, sortValue, t.Type}
	}
}

func wrapped(code string, typ *Type) expression {
	if typ != nil {
		code = "(" + code + ") & " + typ.goName() + ".Mask()"
	}
	return expression{"(" + code + ")", sortNumber, typ}
}

func (r *Rule) compileBinary(expr *ast.BinaryExpr) expression {
	operands := sortNumber
	switch expr.Op {
	case token.LAND, token.LOR:
		operands = sortTruth
	case token.EQL, token.NEQ:
		operands = r.compileAny(expr.X).sort
	}
	x, y := r.compile(expr.X, operands), r.compile(expr.Y, operands)
	code, typ := x.code+" "+expr.Op.String()+" "+y.code, x.typ
	if typ == nil && expr.Op != token.SHL && expr.Op != token.SHR {
		typ = y.typ
	}
	switch expr.Op {
	case token.ADD, token.SUB, token.MUL, token.SHL:
		return wrapped(code, typ)
	case token.AND, token.OR, token.XOR, token.AND_NOT, token.SHR, token.QUO, token.REM:
		return expression{"(" + code + ")", sortNumber, typ}
	}
	return expression{"(" + code + ")", sortTruth, nil}
}

func (r *Rule) compileCall(call *ast.CallExpr) expression {
	name := types.ExprString(call.Fun)
	fn, ok := functions[name]
	if !ok {
		failf("unknown function %s", name)
	}
	if len(call.Args) != len(fn.params) {
		failf("wrong number of arguments for %s", name)
	}
	result := expression{fn.code, fn.result, nil}
	for i, arg := range call.Args {
		x := r.compile(arg, fn.params[i])
		result.code = strings.ReplaceAll(result.code, fmt.Sprint("$", i), x.code)
		if typeOf := fmt.Sprint("$t", i); strings.Contains(fn.code, typeOf) {
			if x.typ == nil {
				failf("%s has no type, which %s needs", types.ExprString(arg), name)
			}
			if name != "width" && fn.purpose != profit {
				r.requireKind(x.typ, Int)
				r.requireWord(x.typ)
			}
			result.code = strings.ReplaceAll(result.code, typeOf, x.typ.goName())
		}
		if i == 0 && fn.wraps {
			result.typ = x.typ
		}
		if i == 0 && fn.purpose == analysis {
			r.bound[x.code].Analysed = true
		}
	}
	return result
}
