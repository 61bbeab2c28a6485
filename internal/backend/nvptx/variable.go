package nvptx

import (
	"slices"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc/text"
)

// homeOf returns the address space that a global lies in. A variable that names none is global.
func homeOf(g *ir.Global) ir.AddrSpace {
	if g.Space == generic && g.Kind == ir.GlobalVariable {
		return global
	}
	return g.Space
}

// variablePrinter writes variables so that each comes after those that its initialiser names.
type variablePrinter struct {
	*unit
	text.Writer
	states []variableState // by GlobalID
}

type variableState struct {
	image    *image // once it has been reached
	written  bool
	declared bool // ahead of its definition, since it is part of a cycle
}

func (u *unit) variables(list []*ir.Global) []byte {
	p := variablePrinter{unit: u, states: make([]variableState, len(u.symbols))}
	type frame struct {
		g    *ir.Global
		next int // an index into its image's addresses
	}
	var stack []frame
	reach := func(g *ir.Global) {
		p.states[g.ID].image = u.imageOf(g)
		stack = append(stack, frame{g: g})
	}
	for _, root := range list {
		if p.states[root.ID].image == nil {
			reach(root)
		}
		for len(stack) > 0 {
			top := &stack[len(stack)-1]
			addresses := p.states[top.g.ID].image.addresses
			if top.next == len(addresses) {
				p.define(top.g)
				stack = stack[:len(stack)-1]
				continue
			}
			named := addresses[top.next].of
			top.next++
			switch state := &p.states[named.ID]; {
			case named.Function != nil:
				u.symbols[named.ID].forward.Store(true)
			case state.image == nil:
				reach(named)
			case !state.written && !state.declared:
				state.declared = true
				p.declare(".extern ", named)
				p.Str(";\n")
			}
		}
	}
	return p.Buf
}

func (p *variablePrinter) define(g *ir.Global) {
	state, linkage := &p.states[g.ID], p.linkage(g)
	state.written = true
	if state.declared && linkage == "" {
		linkage = ".visible " // only a visible variable can be declared first
	}
	if kind := p.opaqueType(g); kind != "" {
		p.Str(linkage).Str(".global ").Str(kind).Byte(' ').Str(p.symbols[g.ID].name)
		if kind == ".samplerref" && g.IsEmitted() && p.module.Consts.Op(g.Init) == ir.OpConst {
			p.samplerState(g, p.module.Consts.Node(g.Init).Aux)
		}
		p.Str(";\n")
		return
	}
	unitSize, isArray := p.declare(linkage, g)
	if im := state.image; len(im.bytes) > 0 {
		if home := homeOf(g); home != global && home != constant {
			panic(ir.Errorf(g.Pos, "a variable in address space %d cannot have an initial value; use undef", home))
		}
		p.Str(" = ")
		if isArray {
			p.Byte('{')
		}
		p.values(g, im, unitSize)
		if isArray {
			p.Byte('}')
		}
	}
	p.Str(";\n")
}

// opaqueType returns the type of a variable that is a texture, a surface or a sampler, or else "".
func (u *unit) opaqueType(g *ir.Global) string {
	switch a := u.annotations[g]; {
	case a.first("texture") == 1:
		return ".texref"
	case a.first("surface") == 1:
		return ".surfref"
	case a.first("sampler") == 1:
		return ".samplerref"
	}
	return ""
}

// samplerState writes the initial value of a sampler from the bits that OpenCL gives it.
func (p *variablePrinter) samplerState(g *ir.Global, bits uint64) {
	modes, filters := [...]string{"wrap", "clamp_to_border", "clamp_to_edge", "wrap", "mirror"}, [...]string{"nearest", "linear"}
	mode, normalised, filter := int(bits&7), bits&8 != 0, int(bits>>4&3)
	if mode >= len(modes) || filter >= len(filters) {
		panic(ir.Errorf(g.Pos, "PTX has no sampler with the state %#x", bits))
	}
	p.Str(" = { ")
	for axis := range uint64(3) {
		p.Str("addr_mode_").Uint(axis).Str(" = ").Str(modes[mode]).Comma()
	}
	p.Str("filter_mode = ").Str(filters[filter])
	if !normalised {
		p.Str(", force_unnormalized_coords = 1")
	}
	p.Str(" }")
}

// declare writes all of a variable but its initial value, and returns the size of its elements.
func (p *variablePrinter) declare(linkage string, g *ir.Global) (unitSize uint64, isArray bool) {
	home := homeOf(g)
	if home != global && home != shared && home != constant {
		panic(ir.Errorf(g.Pos, "PTX has no module-level variables in address space %d", home))
	}
	space, _ := spaceSuffix(home)
	p.Str(linkage).Str(space)
	if p.annotations[g].first("managed") == 1 {
		p.Str(" .attribute(.managed)")
	}
	var size uint64
	if p.module.Sized(g.Type) {
		size = p.module.SizeOf(g.Type)
	}
	name, unitSize, isArray := p.elementOf(g, size)
	p.Str(" .align ").Uint(max(p.alignmentOf(g).Bytes(), 1)).Byte(' ').Str(name).Byte(' ').Str(p.symbols[g.ID].name)
	switch {
	case !isArray:
	case size == 0 && !g.IsEmitted():
		p.Str("[]")
	default:
		p.Byte('[').Uint(max(size/unitSize, 1)).Byte(']')
	}
	return unitSize, isArray
}

func (u *unit) alignmentOf(g *ir.Global) ir.Align {
	if g.HasAlign || !u.module.Sized(g.Type) {
		return g.Align
	}
	return u.module.PreferredAlign(g.Type)
}

// elementOf chooses the PTX type of a variable. It is an array of bytes unless it is a scalar, or
// its addresses all fill whole words.
func (p *variablePrinter) elementOf(g *ir.Global, size uint64) (name string, unitSize uint64, isArray bool) {
	t, addresses := g.Type, p.states[g.ID].image.addresses
	whole := !slices.ContainsFunc(addresses, func(a address) bool { return a.size != min(size, 8) || a.at%8 != 0 })
	switch isScalar := !t.IsComposite() && !t.IsVector() && size <= 8 && size > 0; {
	case isScalar && t.IsFloat():
		return [...]string{2: ".b16", 4: ".f32", 8: ".f64"}[size], size, false
	case isScalar && whole:
		return sized(unsigned, 8*int(size)), size, false
	case len(addresses) == 0:
		return ".b8", 1, true
	case whole && size%8 == 0:
		return ".u64", 8, true
	}
	if why := p.demand(level{ptx: 71}); why != "" {
		panic(ir.Errorf(g.Pos, "an address that does not fill an aligned word %s", why))
	}
	return ".u8", 1, true
}

func (p *variablePrinter) values(g *ir.Global, im *image, unitSize uint64) {
	addresses := im.addresses
	for at := uint64(0); at < uint64(len(im.bytes)); at += unitSize {
		if at > 0 {
			p.Comma()
		}
		if len(addresses) > 0 && addresses[0].at <= at {
			a := addresses[0]
			p.address(a, at-a.at, unitSize)
			if at+unitSize >= a.at+a.size {
				addresses = addresses[1:]
			}
			continue
		}
		var bits uint64
		for i, b := range im.bytes[at:min(at+unitSize, uint64(len(im.bytes)))] {
			bits |= uint64(b) << (8 * i)
		}
		if g.Type.IsFloat() && unitSize > 1 {
			writeFloat(&p.Writer, g.Type, bits)
		} else {
			p.Uint(bits)
		}
	}
}

// address writes a whole address, or the one byte of it that a mask selects.
func (p *variablePrinter) address(a address, byteIndex, unitSize uint64) {
	if unitSize < a.size || unitSize == 1 {
		p.Str("0xFF")
		for range byteIndex {
			p.Str("00")
		}
		p.Byte('(')
		defer p.Byte(')')
	}
	if name := p.symbols[a.of.ID].name; a.generic && a.of.Function == nil {
		p.Str("generic(").Str(name).Byte(')')
	} else {
		p.Str(name)
	}
	writeOffset(&p.Writer, a.offset)
}
