package backend

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/sdag"
)

// This file has the errors and warnings that attributes ask for.

const (
	dontCallError = "dontcall-error"
	dontCallWarn  = "dontcall-warn"
)

// callChecker reports the calls of forbidden functions that optimisation has left.
type callChecker struct {
	module  *ir.Module
	forbids bool // some function of the module is forbidden
}

func isForbidden(g *ir.Global) bool {
	if g.Function == nil {
		return false
	}
	_, isError := g.Attrs.Strings[dontCallError]
	_, isWarning := g.Attrs.Strings[dontCallWarn]
	return isError || isWarning
}

func forbidsAny(m *ir.Module) bool {
	var last *ir.FuncAttrs
	return slices.ContainsFunc(m.Globals, func(g *ir.Global) bool {
		if g.Function == nil || g.Attrs == last {
			return false
		}
		last = g.Attrs
		return isForbidden(g)
	})
}

func (c *callChecker) check(dag *sdag.DAG, options *Options) {
	if c.module != dag.Module {
		c.module, c.forbids = dag.Module, forbidsAny(dag.Module)
	}
	for i := 0; c.forbids && i < len(dag.Order); i++ {
		for v := range dag.Instrs(dag.Order[i]) {
			if op := dag.Op(v); !op.IsCall() || op == ir.OpIntrinsic || dag.Op(dag.Arg(v, 0)) != ir.OpGlobal {
				continue
			}
			callee, _ := dag.GlobalRef(dag.Arg(v, 0))
			if !isForbidden(callee) {
				continue
			}
			if why, ok := callee.Attrs.Strings[dontCallError]; ok {
				panic(dag.Errorf(dag.Node(v).Origin, "@%s must not be called: %s", callee.Name, why))
			}
			options.Warn(fmt.Sprintf("@%s calls @%s, which should not be called: %s", dag.Global.Name, callee.Name, callee.Attrs.Strings[dontCallWarn]))
		}
	}
}

// CheckSize warns of a frame that is larger than its function's "warn-stack-size".
func (f *Frame) CheckSize(g *ir.Global, bytes int64, o *Options) {
	if f.sizeLimit == "" {
		return
	}
	if limit, err := strconv.ParseInt(f.sizeLimit, 10, 64); err == nil && bytes > limit {
		o.Warn(fmt.Sprintf("the stack frame of @%s has %d bytes, more than the limit of %d", g.Name, bytes, limit))
	}
}
