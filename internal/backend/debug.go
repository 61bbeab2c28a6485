package backend

import (
	"github.com/gollc/gollc/internal/backend/debuginfo"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/sdag"
)

// Describing is a [Generator] that tells a debugger where variables are.
type Describing interface {
	// Describer returns the workspace that its printer uses, or nil if the module has no debug information.
	Describer() *debuginfo.Describer
}

// debugState is a [Selector]'s part in debug information. It implements [debuginfo.Selection].
type debugState struct {
	*debuginfo.Describer // nil unless the function has debug information
	builder              *sdag.Builder
	selector             *Selector
	ends                 []uint32 // by ir.Value: the length of Selector.back once it is selected
	entryEnd             int      // likewise, before the entry code
	constants            []madeConstant
}

type madeConstant struct {
	reg   mir.VReg
	value ir.Value
}

// describer returns the generator's, or nil.
func (c *Compiler) describer() *debuginfo.Describer {
	if gen, ok := c.Generator.(Describing); ok {
		return gen.Describer()
	}
	return nil
}

// beginDescribing comes just before the selection of f.
func (c *Compiler) beginDescribing(f *ir.Func, optimize bool) {
	d := &c.selector.debug
	d.Describer, d.builder, d.selector, d.constants = nil, &c.builder, &c.selector, d.constants[:0]
	if describer := c.describer(); describer != nil && describer.Begin(f, &c.builder.Func, &c.code, optimize) {
		d.Describer = describer
	}
}

// Parts implements [debuginfo.Selection].
func (d *debugState) Parts(v ir.Value) []ir.Value { return d.builder.Parts(v) }

// Register implements [debuginfo.Selection].
func (d *debugState) Register(v ir.Value) mir.VReg {
	if s := d.selector; !s.IsConstant(v) && int(v) < len(s.values) && s.Needed(v) {
		return s.resolve(s.values[v].reg)
	}
	return mir.NoVReg
}

// selected notes that s.back has all the instructions of v.
func (d *debugState) selected(v ir.Value) {
	d.ends = ir.Extended(d.ends, int(v)+1)
	d.ends[v] = uint32(len(d.selector.back))
}

// describe shows the describer the records, calls and instructions, in the order of the code.
func (d *debugState) describe() {
	s := d.selector
	d.BeginSelection(d)
	for _, c := range d.constants {
		d.Constant(s.resolve(c.reg), c.value)
	}
	for _, b := range s.dom.RPO {
		next := s.blocks[b].end
		show := func(until int, node ir.Value) {
			for ; next > until; next-- {
				d.Instr(&s.back[next-1], node)
			}
		}
		d.Block()
		for v := range s.Instrs(b) {
			for marker := range s.Records(v) {
				d.Record(d.builder.SourceRecord(marker))
			}
			if b == s.Entry() && d.ends[v] > d.endOf(s.Next(v), b) {
				show(d.entryEnd, ir.NoValue) // the records that come first hold in the entry code too
			}
			show(int(d.endOf(s.Next(v), b)), v)
		}
	}
}

// endOf is the entry of ends for a node of b, or for the end of b.
func (d *debugState) endOf(v ir.Value, b ir.Block) uint32 {
	if v == ir.NoValue {
		return uint32(d.selector.blocks[b].start)
	}
	return d.ends[v]
}
