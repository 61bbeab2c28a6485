package jit

import (
	"fmt"
	"os"
	"slices"
	"unsafe"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc"
	"github.com/gollc/gollc/internal/mc/object"
)

// This file lays the linked sections out in memory, and fills in their addresses.

// span is a run of pages that have one access.
type span struct {
	access     access
	start, end uint64
}

// tooLarge caps sizes, so that no sum wraps round. The system refuses far less than this.
const tooLarge = 1 << 61

// layOut gives each section its offset, and returns the alignment that the whole needs.
func (l *linker) layOut() (spans []span, align ir.Align) {
	page, size := ir.AlignOfBytes(uint64(os.Getpagesize())), uint64(0)
	spans, align = []span{{access: executable}}, page
	for _, s := range l.sections {
		if s.Size > 0 && accessOf(s) != spans[len(spans)-1].access {
			size = page.Up(size)
			spans = append(spans, span{access: accessOf(s), start: size})
		}
		l.offsets[s.Index] = s.Align.Up(size)
		size, align = min(l.offsets[s.Index]+min(s.Size, tooLarge), tooLarge), max(align, s.Align)
		if s.Name == ".eh_frame" {
			size += 4 // zeros end the table
		}
		spans[len(spans)-1].end = page.Up(size)
	}
	return spans, align
}

func (l *linker) at(p place) uintptr {
	return uintptr(unsafe.Pointer(unsafe.SliceData(l.memory))) + uintptr(l.offsets[p.section.Index]+p.offset)
}

func (l *linker) addressOf(s mc.Symbol) uintptr {
	if t := &l.targets[s]; t.section != nil {
		return l.at(t.place)
	}
	return l.targets[s].address
}

// fill maps the memory, writes the sections into it, and protects it.
func (l *linker) fill() error {
	spans, align := l.layOut()
	size := spans[len(spans)-1].end
	memory, err := mapMemory(int(max(size+align.Bytes()-uint64(os.Getpagesize()), 1)))
	if err != nil {
		return fmt.Errorf("jit: cannot map %d bytes for %s: %w", size, l.module.name, err)
	}
	start := uint64(uintptr(unsafe.Pointer(&memory[0])))
	l.module.image.memory, l.memory = memory, memory[align.Up(start)-start:]

	for _, s := range l.sections {
		if err := l.write(s); err != nil {
			return err
		}
	}
	base := uintptr(align.Up(start))
	l.module.engine.process.clearCache(base, base+uintptr(spans[0].end))
	for _, s := range spans {
		if s.access != writable && s.start < s.end {
			if err := protect(l.memory[s.start:s.end], s.access); err != nil {
				return fmt.Errorf("jit: cannot protect the memory of %s: %w", l.module.name, err)
			}
		}
	}
	return nil
}

// write copies a section to memory, and fills its fixups.
func (l *linker) write(s *object.Section) error {
	for _, chunk := range s.Chunks {
		bytes := l.memory[l.offsets[s.Index]+chunk.Offset:]
		copy(bytes, chunk.Bytes)
		for i := range chunk.Fixups {
			f := &chunk.Fixups[i]
			if !f.Fill(bytes, l.valueOf(f, l.at(place{s, chunk.Offset + uint64(f.At)}))) {
				name := l.Object.Name(f.Symbol)
				return l.errorAt(name, "'%s' is out of reach of a reference in %s; use its whole address, or the medium code model for huge variables", name, s.Name)
			}
		}
	}
	return nil
}

// valueOf returns what a fixup at an address holds.
func (l *linker) valueOf(f *mc.Fixup, here uintptr) int64 {
	t, value := &l.targets[f.Symbol], l.addressOf(f.Symbol)
	switch thisCPU.route(f, t.outside) {
	case bySlot:
		value = l.at(t.slot)
	case byStub:
		value = l.at(t.stub)
	}
	value += uintptr(f.Offset)
	switch {
	case f.Minus != mc.NoSymbol:
		value -= l.addressOf(f.Minus)
	case f.Kind == mc.Page21:
		value = value&^0xfff - here&^0xfff
	case f.Kind.IsRelative(), f.Variant == mc.GOTPCRel, f.Variant == mc.PLT:
		value -= here
	}
	return int64(value)
}

// publish records the addresses that others need, and shows the unwinder its tables.
func (l *linker) publish() error {
	for id := range l.targets {
		if defined := l.targets[id].defines; defined != nil {
			defined.address = l.addressOf(mc.Symbol(id))
		}
	}
	image := &l.module.image
	for _, s := range l.sections {
		start := l.at(place{s, 0})
		switch words := s.Size / 8; {
		case s.Size == 0:
		case s.Type == mc.InitArray, s.Type == mc.PreinitArray:
			image.constructors = append(image.constructors, unsafe.Slice(pointerTo[uintptr](start), words)...)
		case s.Type == mc.FiniArray:
			image.destructors = append(image.destructors, unsafe.Slice(pointerTo[uintptr](start), words)...)
		case s.Name == ".eh_frame":
			image.frames = append(image.frames, start)
			l.module.engine.process.registerFrames(start)
		}
	}
	isNull := func(function uintptr) bool { return function == 0 } // an undefined weak one
	image.constructors, image.destructors = slices.DeleteFunc(image.constructors, isNull), slices.DeleteFunc(image.destructors, isNull)
	return nil
}

func (i *image) free(p *process) error {
	for _, table := range i.frames {
		p.deregisterFrames(table)
	}
	if i.memory == nil {
		return nil
	}
	return unmapMemory(i.memory)
}
