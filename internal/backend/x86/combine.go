package x86

import (
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/sdag/combine"
)

//go:generate go run ../../../tools/rulegen

// FoldsOffset allows a 32-bit displacement, with or without an index.
func (g *generator) FoldsOffset(offset int64, _ int, _ bool) bool {
	return offset == int64(int32(offset))
}

// Combine applies the rewrites of lanes, and the rules in combine.rules.
func (g *generator) Combine(c *combine.Combiner, v ir.Value) ir.Value {
	if args := c.Args(v); !g.evex && len(args) > 0 && c.Type(args[0]).IsVector() {
		if result := (laneCombiner{c, g}).visit(v); result != ir.NoValue {
			return result
		}
	}
	return applyRules(&c.Engine, v)
}
