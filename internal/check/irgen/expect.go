package irgen

import (
	"fmt"
	"slices"

	"github.com/gollc/gollc/internal/check/interp"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/irparse"
)

// Expected returns the output that the interpreter gets. An error is a bug in gollc's own tools.
func (c *Case) Expected() ([]byte, error) {
	file, err := irparse.Parse(c.Text(), irparse.Options{})
	if err != nil {
		return nil, err
	}
	reader, bodies := file.NewBodyReader(), map[*ir.Global]*ir.Func{}
	for _, g := range file.Module.Globals {
		if g.Kind == ir.GlobalFunction && g.Defined {
			bodies[g] = &ir.Func{}
			if err := reader.Read(g, bodies[g]); err != nil {
				return nil, err
			}
		}
	}
	return c.Run(bodies[file.Module.ByName[c.Name]], func(g *ir.Global) *ir.Func { return bodies[g] })
}

// Run interprets f as the case's function, and returns its output.
func (c *Case) Run(f *ir.Func, body func(*ir.Global) *ir.Func) ([]byte, error) {
	output := make([]byte, c.OutputSize)
	machine := interp.Machine{Body: body, Buffers: [][]byte{c.Input, output}}
	outcome := machine.Run(f, interp.BufferAddress(0), interp.BufferAddress(1))
	if outcome.Status != interp.Returned {
		return nil, fmt.Errorf("%s: %v", c.Name, outcome)
	}
	for _, object := range outcome.Memory {
		if object.Address != interp.BufferAddress(1).Bits.Uint64() {
			continue
		}
		if slices.Max(object.States) != interp.Defined {
			return nil, fmt.Errorf("%s: the output holds undef or poison", c.Name)
		}
		output = object.Bytes
	}
	return output, nil
}
