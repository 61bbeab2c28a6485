package irgen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gollc/gollc/internal/ir"
)

type signature struct {
	name    string
	conv    ir.CallConv
	attrs   string
	result  parameter
	params  []parameter
	foreign bool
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
	g.scope(func() {
		for _, p := range s.params {
			x := &value{t: p.t, text: g.fresh("%p")}
			switch {
			case p.role != "":
				x.text = "%" + p.role
			case p.byVal > 0:
				last := g.emit(ir.Ptr, "getelementptr inbounds i64, %s, i64 %d", x, p.byVal-1)
				g.offerAll([]*value{g.emit(ir.I64, "load i64, %s", x), g.emit(ir.I64, "load i64, %s", last)})
				g.line("store i64 0, %s", last)
			default:
				g.offerAll([]*value{x})
			}
			params = append(params, g.format("%s %s%s", p.t, p.attrs, x.text))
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
		if s.result.t != ir.Void {
			result = g.operand(s.result.t)
		}
	})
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

func (g *generator) signature() signature {
	g.callees++
	s := signature{name: fmt.Sprintf("%s.%d", g.Name, g.callees), params: []parameter{{t: ir.Ptr, role: "in"}, {t: ir.Ptr, role: "out"}}}
	s.foreign = g.has(ForeignCalls) && g.oneIn(2)
	isC := s.foreign || g.foreign || g.oneIn(4)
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
			p.rank = g.random.IntN(100)
			s.params = append(s.params, p)
		})
	}
	s.params[0].rank, s.params[1].rank = g.random.IntN(100), g.random.IntN(100)
	slices.SortStableFunc(s.params, func(p, q parameter) int { return p.rank - q.rank })
	if s.result = pick(); isC && g.has(Aggregates) && g.oneIn(4) {
		s.result = parameter{t: choose(g, g.types.Struct(ir.I64, ir.I64), g.types.Struct(ir.Double, ir.Double), g.types.Struct(ir.Double, ir.I32))}
	}
	if !isC {
		s.conv, s.attrs = choose(g, ir.ConvC, ir.ConvFast), choose(g, "noinline ", "alwaysinline ", "")
	}
	return s
}

// call writes a new function and calls it. Some values are loaded first, to be live across the call.
func (g *generator) call() {
	s := g.signature()
	g.apart(func(uint64) { g.function(s) })
	var kept []*value
	for range choose(g, 0, 0, 4, 24) {
		g.optional(func() { kept = append(kept, g.source(g.numberType())) })
	}
	var args []string
	g.apart(func(uint64) {
		for _, p := range s.params {
			text := "%" + p.role
			if p.byVal > 0 {
				text = g.emit(ir.Ptr, "getelementptr inbounds i64, ptr %%in, i64 %d", g.random.IntN(32)).text
			} else if p.role == "" {
				text = g.operandOrConstant(p.t).text
			}
			args = append(args, g.format("%s %s%s", p.t, p.attrs, text))
		}
	})
	call := strings.TrimSpace("call " + string(s.conv))
	g.offer(g.emit(s.result.t, "%s %s%s @%s(%s)", call, s.result.attrs, s.result.t, s.name, strings.Join(args, ", ")))
	g.offerAll(kept)
}
