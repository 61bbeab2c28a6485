package jit

import (
	"runtime"

	"github.com/gollc/gollc/internal/mc"
	"github.com/gollc/gollc/internal/triple"
)

// route is how a fixup reaches its symbol.
type route uint8

const (
	noRoute route = iota
	direct
	bySlot // it names a word that holds the address
	byStub // it names code that jumps through that word
)

// cpu is all that differs between processors. [mc.Fixup.Fill] knows where the bits go.
type cpu struct {
	arch     triple.Arch
	features string // added to the user's
	routes   [256]route
	stub     mc.Code
}

var slot = mc.Code{Bytes: make([]byte, 8), Fixups: []mc.Fixup{{Kind: mc.Data64}}}

// thisCPU is nil on any other processor.
var thisCPU = map[string]*cpu{
	"amd64": {
		arch:   triple.X86_64,
		routes: [256]route{mc.Direct: direct, mc.PLT: byStub, mc.GOTPCRel: bySlot},
		stub: mc.Code{
			Bytes:  []byte{0xff, 0x25, 0, 0, 0, 0}, // jmp *slot(%rip)
			Fixups: []mc.Fixup{{Expr: mc.Expr{Variant: mc.GOTPCRel, Offset: -4}, At: 2, Kind: mc.Relative32}},
		},
	},
	"arm64": {
		arch:     triple.AArch64,
		features: ",-outline-atomics", // only a static library has their routines
		routes: [256]route{
			mc.Direct: direct, mc.Page: direct, mc.PageOffset: direct,
			mc.Bits0: direct, mc.Bits16: direct, mc.Bits32: direct,
			mc.TopBits0: direct, mc.TopBits16: direct, mc.TopBits32: direct, mc.TopBits48: direct,
			mc.PLT: byStub, mc.GOTPCRel: bySlot, mc.GOTPage: bySlot, mc.GOTPageOffset: bySlot,
		},
		stub: mc.Code{
			Bytes: []byte{
				0x10, 0x00, 0x00, 0x90, // adrp x16, slot
				0x10, 0x02, 0x40, 0xf9, // ldr x16, [x16, :lo12:slot]
				0x00, 0x02, 0x1f, 0xd6, // br x16
			},
			Fixups: []mc.Fixup{
				{Expr: mc.Expr{Variant: mc.GOTPage}, Kind: mc.Page21},
				{Expr: mc.Expr{Variant: mc.GOTPageOffset}, At: 4, Kind: mc.Access64},
			},
		},
	},
}[runtime.GOARCH]

// route returns the way to a fixup's symbol. Only one outside the module needs a stub, and every jump to that does.
func (c *cpu) route(f *mc.Fixup, outside bool) route {
	isJump := f.Kind == mc.Call32 || mc.Call26 <= f.Kind && f.Kind <= mc.Branch14
	switch by := c.routes[f.Variant]; {
	case by == direct && isJump && outside:
		return byStub
	case by == byStub && !outside:
		return direct
	case (f.Variant == mc.GOTPage || f.Variant == mc.GOTPageOffset) && f.Offset != 0:
		return noRoute // the slot would have to hold the sum
	default:
		return by
	}
}
