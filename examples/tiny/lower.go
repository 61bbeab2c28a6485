package main

import (
	"fmt"
	"go/ast"
	goconstant "go/constant"
	"go/token"
	gotypes "go/types"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"
)

// lowerer writes the IR for one checked file. Every variable lives in memory, and gollc moves it to registers.
type lowerer struct {
	*gotypes.Info
	module *ir.Module
	printf *ir.Func
	places map[gotypes.Object]value.Value // the address of each variable and function
	block  *ir.Block                      // where the next instruction goes
}

// unsupported is the panic for Go that is not part of the language.
type unsupported struct{ token.Pos }

// located is a node of the tree, or something that it declares.
type located interface{ Pos() token.Pos }

func require(ok bool, at located) {
	if !ok {
		panic(unsupported{at.Pos()})
	}
}

// lower returns a module whose main sets the file's variables, and then calls the file's own main if it has one.
func lower(positions *token.FileSet, file *ast.File, info *gotypes.Info) (_ *ir.Module, err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case unsupported:
			err = fmt.Errorf("%v: this part of Go is not in tiny", positions.Position(cause.Pos))
		default:
			panic(cause)
		}
	}()
	l := &lowerer{Info: info, module: ir.NewModule(), places: map[gotypes.Object]value.Value{}}
	l.printf = l.module.NewFunc("printf", types.I32, ir.NewParam("", types.I8Ptr))
	l.printf.Sig.Variadic = true
	var main *ir.Func
	for _, declaration := range file.Decls {
		if f, ok := declaration.(*ast.FuncDecl); ok {
			if function := l.function(f); f.Name.Name == "main" {
				main = function
			}
		} else {
			l.globals(declaration.(*ast.GenDecl))
		}
	}
	l.block = l.module.NewFunc("main", types.I32).NewBlock("")
	for _, init := range info.InitOrder {
		if init.Rhs.Pos() >= file.FileStart { // it is not from an earlier entry
			l.store(l.expression(init.Rhs), l.place(init.Lhs[0]))
		}
	}
	if main != nil {
		l.block.NewCall(main)
	}
	l.block.NewRet(constant.NewInt(types.I32, 0))
	return l.module, nil
}

// typeOf returns the IR's type for int, bool or a struct of such types.
func typeOf(t gotypes.Type, at located) types.Type {
	switch t := gotypes.Default(t).Underlying().(type) {
	case *gotypes.Basic:
		if t.Kind() == gotypes.Bool {
			return types.I1
		} else if t.Kind() == gotypes.Int {
			return types.I64
		}
	case *gotypes.Struct:
		var fields []types.Type
		for field := range t.Fields() {
			require(!field.Embedded(), field)
			fields = append(fields, typeOf(field.Type(), field))
		}
		return types.NewStruct(fields...)
	}
	panic(unsupported{at.Pos()})
}

// place returns the address of a variable or function. A global one starts as a declaration, and stays
// one if an earlier module defines it. The prefix keeps its name apart from the C library's.
func (l *lowerer) place(object gotypes.Object) value.Value {
	if known := l.places[object]; known != nil {
		return known
	}
	name, t := "tiny."+object.Name(), object.Type()
	require(object.Name() != "_" && object.Name() != "init", object)
	if function, ok := object.(*gotypes.Func); ok {
		signature := function.Signature()
		require(signature.Recv() == nil && signature.TypeParams() == nil && signature.Results().Len() <= 1, object)
		var result types.Type = types.Void
		for r := range signature.Results().Variables() {
			require(r.Name() == "", r)
			result = typeOf(r.Type(), r)
		}
		var params []*ir.Param
		for p := range signature.Params().Variables() {
			params = append(params, ir.NewParam("", typeOf(p.Type(), p)))
		}
		l.places[object] = l.module.NewFunc(name, result, params...)
	} else if object.Parent() == object.Pkg().Scope() {
		global := l.module.NewGlobal(name, typeOf(t, object))
		global.Linkage, l.places[object] = enum.LinkageExternal, global
	} else {
		l.places[object] = l.block.Parent.Blocks[0].NewAlloca(typeOf(t, object))
	}
	return l.places[object]
}

// globals defines the variables of a declaration. Types and constants need no code.
func (l *lowerer) globals(declaration *ast.GenDecl) {
	if declaration.Tok != token.VAR {
		return
	}
	for _, spec := range declaration.Specs {
		names := spec.(*ast.ValueSpec).Names
		require(len(names) == 1, spec)
		global := l.place(l.Defs[names[0]]).(*ir.Global)
		global.Linkage, global.Init = enum.LinkageNone, constant.NewZeroInitializer(global.ContentType)
	}
}

func (l *lowerer) function(declaration *ast.FuncDecl) *ir.Func {
	object := l.Defs[declaration.Name].(*gotypes.Func)
	function := l.place(object).(*ir.Func)
	l.block = function.NewBlock("")
	for i, param := range function.Params {
		l.store(param, l.place(object.Signature().Params().At(i)))
	}
	l.statement(declaration.Body)
	if function.Sig.RetType == types.Void {
		l.block.NewRet(nil)
	} else {
		l.block.NewUnreachable() // the checker has seen to that
	}
	return function
}

func (l *lowerer) newBlock() *ir.Block { return l.block.Parent.NewBlock("") }

// jump ends the current block with a branch, and goes on in another.
func (l *lowerer) jump(to, next *ir.Block) {
	l.block.NewBr(to)
	l.block = next
}

// branch goes on in a new block if the condition holds, and returns the block for the other case.
func (l *lowerer) branch(condition value.Value) *ir.Block {
	then, otherwise := l.newBlock(), l.newBlock()
	l.block.NewCondBr(condition, then, otherwise)
	l.block = then
	return otherwise
}

func (l *lowerer) store(v, address value.Value) { l.block.NewStore(v, address) }

func (l *lowerer) load(address value.Value) value.Value {
	return l.block.NewLoad(address.Type().(*types.PointerType).ElemType, address)
}

func (l *lowerer) statement(statement ast.Stmt) {
	switch s := statement.(type) {
	case nil, *ast.EmptyStmt:
	case *ast.BlockStmt:
		for _, inner := range s.List {
			l.statement(inner)
		}
	case *ast.ExprStmt:
		l.expression(s.X)
	case *ast.AssignStmt:
		require(len(s.Lhs) == 1, s)
		address, v := l.address(s.Lhs[0]), l.expression(s.Rhs[0])
		if s.Tok != token.ASSIGN && s.Tok != token.DEFINE {
			v = l.operator(s.Tok-token.ADD_ASSIGN+token.ADD, l.load(address), v, s)
		}
		l.store(v, address)
	case *ast.IncDecStmt:
		address, step := l.address(s.X), map[token.Token]int64{token.INC: 1, token.DEC: -1}[s.Tok]
		l.store(l.block.NewAdd(l.load(address), constant.NewInt(types.I64, step)), address)
	case *ast.ReturnStmt:
		var result value.Value
		if len(s.Results) > 0 {
			result = l.expression(s.Results[0])
		}
		l.block.NewRet(result)
		l.block = l.newBlock()
	case *ast.IfStmt:
		l.statement(s.Init)
		otherwise, after := l.branch(l.expression(s.Cond)), l.newBlock()
		l.statement(s.Body)
		l.jump(after, otherwise)
		l.statement(s.Else)
		l.jump(after, after)
	case *ast.ForStmt:
		require(s.Cond != nil, s)
		l.statement(s.Init)
		test := l.newBlock()
		l.jump(test, test)
		after := l.branch(l.expression(s.Cond))
		l.statement(s.Body)
		l.statement(s.Post)
		l.jump(test, after)
	default:
		require(false, s)
	}
}

// address returns where an assignment goes.
func (l *lowerer) address(target ast.Expr) value.Value {
	if e, ok := target.(*ast.SelectorExpr); ok {
		field := constant.NewInt(types.I32, int64(l.Selections[e].Index()[0]))
		return l.block.NewGetElementPtr(typeOf(l.TypeOf(e.X), e), l.address(e.X), constant.NewInt(types.I32, 0), field)
	}
	name, ok := target.(*ast.Ident)
	require(ok, target)
	_, ok = l.ObjectOf(name).(*gotypes.Var)
	require(ok, target)
	return l.place(l.ObjectOf(name))
}

func (l *lowerer) expression(expression ast.Expr) value.Value {
	if known := l.Types[expression]; known.Value != nil { // the checker has folded it
		if typeOf(known.Type, expression) == types.I1 {
			return constant.NewBool(goconstant.BoolVal(known.Value))
		}
		n, _ := goconstant.Int64Val(known.Value)
		return constant.NewInt(types.I64, n)
	}
	switch e := expression.(type) {
	case *ast.ParenExpr:
		return l.expression(e.X)
	case *ast.Ident:
		return l.load(l.address(e))
	case *ast.SelectorExpr:
		whole := l.expression(e.X)
		return l.block.NewExtractValue(whole, uint64(l.Selections[e].Index()[0]))
	case *ast.CompositeLit:
		var result value.Value = constant.NewZeroInitializer(typeOf(l.TypeOf(e), e))
		for i, field := range e.Elts {
			v := l.expression(field)
			result = l.block.NewInsertValue(result, v, uint64(i))
		}
		return result
	case *ast.CallExpr:
		return l.call(e)
	case *ast.UnaryExpr:
		require(e.Op == token.NOT || e.Op == token.SUB, e)
		x := l.expression(e.X)
		if e.Op == token.NOT {
			return l.block.NewXor(x, constant.True)
		}
		return l.block.NewSub(constant.NewInt(types.I64, 0), x)
	case *ast.BinaryExpr:
		if e.Op == token.LAND || e.Op == token.LOR {
			return l.shortCircuit(e)
		}
		return l.operator(e.Op, l.expression(e.X), l.expression(e.Y), e)
	}
	panic(unsupported{expression.Pos()})
}

// shortCircuit evaluates the right side of && or || only if the left does not decide.
func (l *lowerer) shortCircuit(e *ast.BinaryExpr) value.Value {
	left, undecided := l.expression(e.X), constant.NewBool(e.Op == token.LAND)
	first := ir.NewIncoming(left, l.block)
	after := l.branch(l.block.NewICmp(enum.IPredEQ, left, undecided))
	right := l.expression(e.Y)
	second := ir.NewIncoming(right, l.block)
	l.jump(after, after)
	return after.NewPhi(first, second)
}

var comparisons = map[token.Token]enum.IPred{
	token.EQL: enum.IPredEQ, token.NEQ: enum.IPredNE, token.LSS: enum.IPredSLT,
	token.LEQ: enum.IPredSLE, token.GTR: enum.IPredSGT, token.GEQ: enum.IPredSGE,
}

func (l *lowerer) operator(op token.Token, x, y value.Value, at ast.Node) value.Value {
	b := l.block
	switch op {
	case token.ADD:
		return b.NewAdd(x, y)
	case token.SUB:
		return b.NewSub(x, y)
	case token.MUL:
		return b.NewMul(x, y)
	case token.QUO:
		// The processor may trap at 0 and -1, and for them x*y is the answer.
		one := constant.NewInt(types.I64, 1)
		traps := b.NewICmp(enum.IPredULE, b.NewAdd(y, one), one)
		return b.NewSelect(traps, b.NewMul(x, y), b.NewSDiv(x, b.NewSelect(traps, one, y)))
	case token.REM:
		return b.NewSub(x, b.NewMul(l.operator(token.QUO, x, y, at), y))
	}
	predicate, ok := comparisons[op]
	require(ok && types.IsInt(x.Type()), at)
	return b.NewICmp(predicate, x, y)
}

func (l *lowerer) call(e *ast.CallExpr) value.Value {
	name, ok := e.Fun.(*ast.Ident)
	require(ok, e)
	var args []value.Value
	for _, arg := range e.Args {
		args = append(args, l.expression(arg))
	}
	if function, ok := l.Uses[name].(*gotypes.Func); ok {
		return l.block.NewCall(l.place(function), args...)
	}
	require(l.Uses[name] == gotypes.Universe.Lookup("println"), e)
	l.show(args)
	return l.print("\n")
}

// show prints values with spaces between them, as in: 1 {2 true}
func (l *lowerer) show(values []value.Value) {
	for i, v := range values {
		if i > 0 {
			l.print(" ")
		}
		if t, ok := v.Type().(*types.StructType); ok {
			var fields []value.Value
			for j := range t.Fields {
				fields = append(fields, l.block.NewExtractValue(v, uint64(j)))
			}
			l.print("{")
			l.show(fields)
			l.print("}")
		} else if v.Type().Equal(types.I1) {
			l.print("%s", l.block.NewSelect(v, l.text("true"), l.text("false")))
		} else {
			l.print("%ld", v)
		}
	}
}

func (l *lowerer) print(format string, args ...value.Value) value.Value {
	return l.block.NewCall(l.printf, append([]value.Value{l.text(format)}, args...)...)
}

// text returns a C string.
func (l *lowerer) text(s string) value.Value {
	global := l.module.NewGlobalDef(fmt.Sprint("text.", len(l.module.Globals)), constant.NewCharArrayFromString(s+"\x00"))
	global.Linkage, global.Immutable = enum.LinkagePrivate, true
	return constant.NewBitCast(global, types.I8Ptr)
}
