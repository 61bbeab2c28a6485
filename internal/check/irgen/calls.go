package irgen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gollc/gollc/internal/ir"
)

type signature struct {
	name         string
	conv         ir.CallConv
	attrs        string
	result       parameter
	endsInCall   bool // it returns what another function returns
	params       []parameter
	isC, foreign bool
	isSmall      bool // only its result matters, so that its last block is short
}

type parameter struct {
	t     ir.Type
	attrs string
	role  string // "in" or "out" for the buffers
	byVal int    // the number of i64s that it points to
	rank  int    // orders the parameters
}

// function writes a function with random statements.
func (g *generator) function(s signature) {
	outer := g.body
	g.body = body{name: s.name, block: "entry", foreign: s.foreign}
	if palette := g.palette; s.foreign {
		g.palette = []ir.Type{ir.I32, ir.I64, ir.Double} // the other compiler is not the one on trial
		defer func() { g.palette = palette }()
	}
	var params []string
	var result *value
	var lastCall func() *value
	g.scope(func() {
		g.eachParameter(s, func(p parameter) { params = append(params, g.receive(p)) })
		if s.isSmall {
			result = g.smallBody(s)
			return
		}
		if g.has(Allocas) {
			g.declareVariables()
		}
		if g.depth == 0 {
			g.statements(5)
			g.statements(15)
		} else {
			g.statements(2)
		}
		if s.endsInCall {
			g.optional(func() { lastCall = g.prepareTailCall(s) })
		}
		if s.result.t != ir.Void && lastCall == nil {
			result = g.operand(s.result.t)
		}
	})
	if lastCall != nil {
		result = lastCall()
	}
	if result != nil {
		g.line("ret %s", result)
	} else {
		g.line("ret void")
	}
	header := g.format("%s %s%s @%s(%s)", s.conv, s.result.attrs, s.result.t, s.name, strings.Join(params, ", "))
	header = strings.TrimSpace(header)
	g.Functions = append(g.Functions, Function{
		Declaration: "declare " + header + "\n",
		Definition:  fmt.Sprintf("define %s %s{\nentry:\n%s\n}\n\n", header, s.attrs, strings.Join(slices.Concat(g.allocas, g.lines), "\n")),
		Foreign:     s.foreign,
	})
	g.body = outer
}

// pure is what a front end says of a function that only reads.
const pure = "nounwind willreturn memory(read) "

// smallBody computes a result in a few steps, after at most one branch, and observes nothing else.
func (g *generator) smallBody(s signature) *value {
	if !strings.HasSuffix(s.attrs, pure) {
		g.optional(g.branches)
	}
	for range g.random.IntN(3) {
		g.optional(func() { g.offer(g.expression(s.result.t)) })
	}
	result := g.expression(s.result.t)
	if result.t != s.result.t {
		result = g.operand(s.result.t)
	}
	g.pool = nil
	return result
}

// callSmall writes a small function, and calls it several times so that each of its paths may run.
func (g *generator) callSmall() {
	g.callees++
	t := g.anyType()
	s := signature{
		name: fmt.Sprintf("%s.%d", g.Name, g.callees), attrs: "noinline " + choose(g, "", "", pure), isSmall: true, result: parameter{t: t},
		params: []parameter{{t: t}, {t: choose(g, t, g.numberType()), rank: 1}, {t: ir.Ptr, role: "in", rank: 2}, {t: ir.Ptr, role: "out", rank: 3}},
	}
	g.apart(func(uint64) { g.function(s) })
	for range 4 {
		g.optional(func() { g.observe(g.prepareCall("call", s)()) })
	}
}

// eachParameter runs work on a stream that does not depend on the other parameters.
func (g *generator) eachParameter(s signature, work func(parameter)) {
	g.apart(func(seed uint64) {
		for _, p := range s.params {
			g.random = newStream(mix(seed, uint64(p.rank)))
			work(p)
		}
	})
}

// receive offers the value of a parameter, and returns its declaration.
func (g *generator) receive(p parameter) string {
	x := &value{t: p.t, text: g.fresh("%p")}
	switch {
	case p.role != "":
		x.text = "%" + p.role
	case p.byVal > 0:
		last := g.emit(ir.Ptr, "getelementptr inbounds i64, %s, i64 %d", x, p.byVal-1)
		g.offer(g.emit(ir.I64, "load i64, %s", x))
		g.offer(g.emit(ir.I64, "load i64, %s", last))
		g.line("store i64 0, %s", last)
	default:
		g.offer(x)
	}
	return g.format("%s %s%s", p.t, p.attrs, x.text)
}

// cParameter returns a parameter as clang would write it for a C function.
func (g *generator) cParameter() parameter {
	switch t := choose(g, ir.I8, ir.I16, ir.I32, ir.I64, ir.I64, ir.Ptr, ir.Float, ir.Double, ir.Double, ir.Void); {
	case t == ir.I8 || t == ir.I16:
		return parameter{t: t, attrs: choose(g, "signext ", "zeroext ")}
	case t != ir.Void:
		return parameter{t: t}
	}
	rare := []ir.Type{ir.I64}
	for _, option := range []struct {
		needs Features
		t     ir.Type
	}{{OddIntegers, ir.I128}, {Vectors, ir.Vector(4, ir.Float)}, {Vectors, ir.Vector(2, ir.Float)}, {QuadFloats, ir.FP128}, {X87Floats, ir.FP80}} {
		if g.has(option.needs) {
			rare = append(rare, option.t)
		}
	}
	return parameter{t: choose(g, rare...)}
}

// signature returns a new function's. If isC is set, it has only C's types, and may be foreign.
func (g *generator) signature(isC bool) signature {
	g.callees++
	s := signature{name: fmt.Sprintf("%s.%d", g.Name, g.callees), params: []parameter{{t: ir.Ptr, role: "in"}, {t: ir.Ptr, role: "out"}}}
	s.foreign, s.endsInCall = g.has(ForeignCalls) && g.oneIn(2) && isC, g.oneIn(3) && g.depth < maxDepth
	s.isC = isC
	pick := func() parameter {
		if isC {
			return g.cParameter()
		}
		return parameter{t: g.anyType()}
	}
	for range g.random.IntN(choose(g, 4, 10, 24)) {
		g.optional(func() {
			p := pick()
			if words := 1 + g.random.IntN(9); g.has(Allocas) && (!isC || g.has(ForeignByVal)) && g.oneIn(16) {
				p = parameter{t: ir.Ptr, attrs: fmt.Sprintf("byval([%d x i64]) align 8 ", words), byVal: words}
			}
			p.rank = g.random.IntN(1 << 30)
			s.params = append(s.params, p)
		})
	}
	s.params[0].rank, s.params[1].rank = g.random.IntN(1<<30), g.random.IntN(1<<30)
	slices.SortStableFunc(s.params, func(p, q parameter) int { return p.rank - q.rank })
	s.result = pick()
	if isC && g.has(Aggregates) && g.oneIn(4) {
		s.result = parameter{t: choose(g, g.types.Struct(ir.I64, ir.I64), g.types.Struct(ir.Double, ir.Double), g.types.Struct(ir.Double, ir.I32))}
	}
	if !isC {
		s.conv, s.attrs = choose(g, ir.ConvC, ir.ConvFast), choose(g, "noinline ", "alwaysinline ", "")
	}
	return s
}

// call writes a new function and calls it. Some values are loaded first, to be live across the call.
func (g *generator) call() {
	s := g.signature(g.oneIn(2) || g.foreign)
	g.apart(func(uint64) { g.function(s) })
	var kept []*value
	for range choose(g, 0, 0, 4, 24) {
		g.optional(func() { kept = append(kept, g.source(g.numberType())) })
	}
	g.offer(g.prepareCall("call", s)())
	g.offerAll(kept)
}

// prepareTailCall writes a function that the caller can end by jumping to. Half have the caller's
// own parameters, so that the arguments change places.
func (g *generator) prepareTailCall(caller signature) func() *value {
	g.depth++
	defer func() { g.depth-- }()
	s := g.signature(caller.isC)
	s.result = caller.result
	if g.oneIn(2) {
		s.params, s.conv = caller.params, caller.conv
	}
	g.apart(func(uint64) { g.function(s) })
	return g.prepareCall("tail call", s)
}

// prepareCall computes the operands of a call, and returns a function that writes the call itself.
func (g *generator) prepareCall(keyword string, s signature) func() *value {
	var args []string
	callee := &value{t: ir.Ptr, text: "@" + s.name}
	g.apart(func(uint64) {
		if g.has(IndirectBranches) && g.oneIn(5) {
			cell := g.alloca("ptr")
			g.line("store volatile %s, %s", callee, cell)
			callee = g.emit(ir.Ptr, "load volatile ptr, %s", cell)
		}
	})
	g.eachParameter(s, func(p parameter) {
		text := "%" + p.role
		if p.byVal > 0 {
			text = g.emit(ir.Ptr, "getelementptr inbounds i64, ptr %%in, i64 %d", g.random.IntN(32)).text
		} else if p.role == "" {
			text = g.operandOrConstant(p.t).text
		}
		args = append(args, g.format("%s %s%s", p.t, p.attrs, text))
	})
	return func() *value {
		return g.emit(s.result.t, "%s %s%s %s(%s)", strings.TrimSpace(keyword+" "+string(s.conv)), s.result.attrs, s.result.t, callee.text, strings.Join(args, ", "))
	}
}
