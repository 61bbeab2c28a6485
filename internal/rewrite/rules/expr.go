package rules

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite/match"
)

// A number is a uint64. One that has a type, from a constant or a word such as ones, wraps at that
// type's width, and gives the type to what is computed from it.

func literal(x uint64) *Expr { return &Expr{Word: match.Literal, Value: x, sort: sortNumber} }

func condition(word match.Word, args ...*Expr) *Expr {
	return &Expr{Word: word, Args: args, sort: sortTruth}
}

func ofType(word match.Word, t *Type) *Expr { return &Expr{Word: word, Type: t, sort: sortNumber} }

func appendConjuncts(list []*Expr, x *Expr) []*Expr {
	if x.Word == match.Both {
		return appendConjuncts(appendConjuncts(list, x.Args[0]), x.Args[1])
	}
	return append(list, x)
}

// compiler turns the syntax of one guard or constant into an [Expr].
type compiler struct {
	*Rule
	forProfit bool
}

func (r *Rule) compileGuard(guard ast.Expr, forProfit bool) *Expr {
	return compiler{r, forProfit}.compile(guard, sortTruth)
}

func (r *Rule) compileNumber(expr ast.Expr) *Expr { return compiler{Rule: r}.compile(expr, sortNumber) }

func (r *Rule) compilePred(op ir.Op, expr ast.Expr) *Expr {
	if p, ok := findPred(op, types.ExprString(expr)); ok {
		return literal(uint64(p))
	}
	return r.compileNumber(expr)
}

func (c compiler) compile(expr ast.Expr, want sort) *Expr {
	x := c.compileAny(expr)
	if x.Word == match.Lane && want == sortValue {
		x.Word, x.sort = match.Value, sortValue
	}
	if x.sort != want && (want != sortTyped || x.typ == nil) {
		failf("%s is %s, not %s", types.ExprString(ast.Unparen(expr)), x.sort, want)
	}
	if x.Word == match.Lane && want == sortNumber {
		x.Term.read = true
	}
	return x
}

func (c compiler) compileAny(expr ast.Expr) *Expr {
	switch expr := ast.Unparen(expr).(type) {
	case *ast.BasicLit:
		if x, err := strconv.ParseUint(expr.Value, 0, 64); err == nil {
			return literal(x)
		}
	case *ast.Ident:
		return c.compileName(expr.Name)
	case *ast.UnaryExpr:
		switch expr.Op {
		case token.NOT:
			return condition(match.Not, c.compile(expr.X, sortTruth))
		case token.SUB:
			return c.arithmetic(match.Sub, literal(0), c.compile(expr.X, sortNumber))
		case token.XOR:
			return c.complement(c.compile(expr.X, sortNumber))
		}
	case *ast.BinaryExpr:
		return c.compileBinary(expr)
	case *ast.CallExpr:
		return c.compileCall(expr)
	}
	failf("cannot use %s in a guard or a constant", types.ExprString(expr))
	return nil
}

func (c compiler) compileName(name string) *Expr {
	for _, op := range []ir.Op{ir.OpICmp, ir.OpFCmp} {
		if p, ok := findPred(op, name); ok {
			return literal(uint64(p))
		}
	}
	if expanded := c.expand(name, nil); expanded != nil {
		return c.compileAny(expanded)
	}
	c.mentions[name]++
	switch t := c.lookUp(name); {
	case t.AuxName == name:
		return &Expr{Word: match.Aux, Term: t, sort: sortNumber}
	case t.Form == Constant:
		return &Expr{Word: match.Lane, Term: t, sort: sortNumber, typ: t.Type}
	default:
		return &Expr{Word: match.Value, Term: t, sort: sortValue, typ: t.Type}
	}
}

func (c compiler) complement(x *Expr) *Expr {
	if x.typ == nil {
		return c.arithmetic(match.Sub, c.arithmetic(match.Sub, literal(0), literal(1)), x)
	}
	return c.arithmetic(match.Xor, x, ofType(match.Ones, x.typ))
}

func (c compiler) arithmetic(word match.Word, x, y *Expr) *Expr {
	result := &Expr{Word: word, Args: []*Expr{x, y}, sort: sortNumber, typ: x.typ}
	if x.typ == nil && word != match.Shl && word != match.Shr {
		result.typ = y.typ
	}
	if word != match.Div && word != match.Rem && word != match.Shr || x.typ == nil {
		result.Type = result.typ
	}
	if result.Type != nil && (word == match.Div || word == match.Rem) {
		return c.arithmetic(word, &Expr{Word: match.Or, Args: []*Expr{literal(0), x}, Type: y.typ, typ: y.typ}, y)
	}
	return result
}

var arithmeticWords = map[token.Token]match.Word{
	token.ADD: match.Add, token.SUB: match.Sub, token.MUL: match.Mul, token.QUO: match.Div, token.REM: match.Rem,
	token.AND: match.And, token.OR: match.Or, token.XOR: match.Xor, token.SHL: match.Shl, token.SHR: match.Shr,
}

func (c compiler) compileBinary(expr *ast.BinaryExpr) *Expr {
	operands := sortNumber
	if expr.Op == token.LAND || expr.Op == token.LOR || (expr.Op == token.EQL || expr.Op == token.NEQ) && c.compileAny(expr.X).sort == sortTruth {
		operands = sortTruth
	}
	x, y := c.compile(expr.X, operands), c.compile(expr.Y, operands)
	switch expr.Op {
	case token.LAND:
		return condition(match.Both, x, y)
	case token.LOR:
		return condition(match.Either, x, y)
	case token.EQL:
		return condition(match.Equal, x, y)
	case token.NEQ:
		return condition(match.Not, condition(match.Equal, x, y))
	case token.LSS:
		return condition(match.Less, x, y)
	case token.GTR:
		return condition(match.Less, y, x)
	case token.LEQ:
		return condition(match.Not, condition(match.Less, y, x))
	case token.GEQ:
		return condition(match.Not, condition(match.Less, x, y))
	case token.AND_NOT:
		return c.arithmetic(match.Xor, c.arithmetic(match.Or, x, y), y)
	}
	return c.arithmetic(arithmeticWords[expr.Op], x, y)
}

func (c compiler) compileCall(call *ast.CallExpr) *Expr {
	name := types.ExprString(call.Fun)
	if expanded := c.expand(name, call.Args); expanded != nil {
		return c.compileAny(expanded)
	}
	fn, ok := functions[name]
	switch {
	case !ok && c.forProfit && len(call.Args) == 1:
		fn = function{match.Test, oneValue, sortTruth, profit}
	case !ok:
		failf("unknown function %s", name)
	case fn.traits&profit != 0 && !c.forProfit:
		failf("%s says nothing about correctness: put it after \"when\"", name)
	case len(call.Args) != len(fn.params):
		failf("wrong number of arguments for %s", name)
	}
	result := &Expr{Word: fn.word, sort: fn.result, test: name}
	var typ *Type
	for i, arg := range call.Args {
		x := c.compile(arg, fn.params[i])
		if typ == nil || fn.params[i] == sortTyped {
			typ = x.typ
		}
		if fn.params[i] != sortTyped {
			result.Args = append(result.Args, x)
		}
		if x.Word == match.Value && fn.params[i] == sortValue && fn.traits&profit == 0 {
			x.Term.Analysed = true
		}
	}
	if fn.traits&typed != 0 {
		result.Type = typ
		if typ == nil {
			failf("%s has no type, which %s needs", types.ExprString(ast.Unparen(call.Args[0])), name)
		}
		if fn.traits&anyWidth == 0 {
			c.requireWord(typ)
		}
	}
	if fn.traits&wraps != 0 {
		result.typ = typ
	}
	if len(result.Args) < fn.word.Arity() { // as(x, N) is 0 | N
		result.Args = slices.Insert(result.Args, 0, literal(0))
	}
	return result
}
