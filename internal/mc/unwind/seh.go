package unwind

import "github.com/gollc/gollc/internal/mc"

// SEH describes one frame after another to Windows' unwinder on x86-64: an UNWIND_INFO in .xdata, and a
// RUNTIME_FUNCTION in .pdata that leads to it. It writes them as ordinary data, with a label at each
// step, so the stream works out the offsets.
type SEH struct {
	Out     mc.Stream
	Dialect *mc.Dialect

	labels uint32 // that the piece has had
	codes  []code
	sehFrame
}

type sehFrame struct {
	section                  mc.Section
	begin, prologueEnd, info mc.Symbol
	routine                  mc.Symbol
	flags                    mc.Encoding
	frameRegister            byte // with its scaled offset
}

// code is an UNWIND_CODE, and the operand that takes the next one or two slots.
type code struct {
	at       mc.Symbol
	op, more byte
	operand  uint32
}

// The operations.
const (
	opPush = iota
	opAllocateLarge
	opAllocateSmall
	opSetFrame
	opSave
	opSaveFar
	opSaveVector = iota + 2
	opSaveVectorFar
	opMachineFrame
)

// Reset starts a piece.
func (s *SEH) Reset() { s.labels = 0 }

func (s *SEH) here() mc.Symbol {
	label := mc.FrameLabel.Label(s.labels)
	s.labels++
	s.Out.Define(label)
	return label
}

// Begin starts a frame in the current section.
func (s *SEH) Begin(section mc.Section) {
	s.codes, s.sehFrame = s.codes[:0], sehFrame{section: section, begin: s.here()}
}

// Handler names the routine that the unwinder calls, and says when.
func (s *SEH) Handler(routine mc.Symbol, when mc.Encoding) { s.routine, s.flags = routine, when }

// Step describes the instruction of the prologue that has just been added.
func (s *SEH) Step(step mc.UnwindStep) {
	const mostSmall, mostFrameOffset = 128, 240
	switch {
	case s.prologueEnd != mc.NoSymbol || s.info != mc.NoSymbol:
		panic(mc.Errorf("a step of the prologue comes after its end"))
	case step.Kind == mc.EndPrologue:
		s.prologueEnd = s.here()
		return
	}
	c, number := code{at: s.here()}, machineNumber(step)<<4
	switch step.Kind {
	case mc.Pushed:
		c.op = opPush | number
	case mc.PushedMachineFrame:
		c.op = opMachineFrame | byte(step.Offset)<<4
	case mc.Allocated:
		c.scale(step.Offset, 8, opAllocateLarge, opAllocateLarge|1<<4)
		if step.Offset == 0 {
			panic(mc.Errorf("a prologue cannot allocate 0 bytes"))
		} else if step.Offset <= mostSmall {
			c.op, c.more = opAllocateSmall|byte(step.Offset/8-1)<<4, 0
		}
	case mc.SetFrameBase:
		if step.Offset%16 != 0 || uint64(step.Offset) > mostFrameOffset {
			panic(mc.Errorf("the frame register's offset must be a multiple of 16, up to %d", mostFrameOffset))
		}
		c.op, s.frameRegister = opSetFrame, number>>4|byte(step.Offset)
	case mc.SavedInFrame:
		c.scale(step.Offset, 8, opSave|number, opSaveFar|number)
	case mc.SavedVectorInFrame:
		c.scale(step.Offset, 16, opSaveVector|number, opSaveVectorFar|number)
	}
	s.codes = append(s.codes, c)
}

// scale gives a code its operand: in units if that fits one slot, or else in bytes.
func (c *code) scale(bytes, unit int64, near, far byte) {
	switch {
	case bytes%unit != 0 || bytes != int64(uint32(bytes)):
		panic(mc.Errorf("a size or offset in a prologue must be a multiple of %d, below 4 GiB", unit))
	case bytes/unit < 1<<16:
		c.op, c.more, c.operand = near, 1, uint32(bytes/unit)
	default:
		c.op, c.more, c.operand = far, 2, uint32(bytes)
	}
}

// machineNumber returns the number by which instructions, and so Windows, know a step's register.
func machineNumber(step mc.UnwindStep) byte {
	switch r, vector := step.Reg, step.Kind == mc.SavedVectorInFrame; {
	case vector && r-mc.DwarfXMM0 < 16:
		return byte(r - mc.DwarfXMM0)
	case vector || r >= mc.DwarfRIP:
		panic(mc.Errorf("this step of a prologue cannot have that register"))
	case r < 8:
		return [...]byte{0, 2, 1, 3, 6, 7, 5, 4}[r]
	}
	return byte(step.Reg)
}

func (s *SEH) offset(label mc.Symbol) {
	if label == mc.NoSymbol {
		label = s.begin
	}
	s.Out.Data(mc.Distance(s.begin, label), mc.Data8)
}

func (s *SEH) address(of mc.Symbol) { s.Out.Data(mc.At(of).As(mc.ImageOffset), mc.Data32) }

// HandlerData writes the frame's UNWIND_INFO, and stays after it, where the handler finds its table.
func (s *SEH) HandlerData() {
	const version, mostSlots = 1, 255
	s.Out.Enter(s.Dialect.UnwindSection(".xdata", &s.section))
	if s.info != mc.NoSymbol {
		return
	}
	slots := len(s.codes)
	for _, c := range s.codes {
		slots += int(c.more)
	}
	if slots > mostSlots {
		panic(mc.Errorf("a prologue has too many steps"))
	}
	s.Out.Align(mc.Alignment{To: 2})
	s.info = s.here()
	s.Out.Bits(version|uint64(s.flags)<<3, 1)
	s.offset(s.prologueEnd)
	s.Out.Bits(uint64(slots)|uint64(s.frameRegister)<<8, 2)
	for i := len(s.codes) - 1; i >= 0; i-- {
		c := &s.codes[i]
		s.offset(c.at)
		s.Out.Bits(uint64(c.op)|uint64(c.operand)<<8, 1+2*int(c.more))
	}
	s.Out.Bits(0, slots%2*2)
	if s.flags != 0 {
		s.address(s.routine)
	} else if slots == 0 {
		s.Out.Bits(0, 4) // the structure has room for one pair of codes at least
	}
}

// End finishes the frame, whose section must be the current one.
func (s *SEH) End() {
	end := s.here()
	s.HandlerData()
	s.Out.Enter(s.Dialect.UnwindSection(".pdata", &s.section))
	s.Out.Align(mc.Alignment{To: 2})
	for _, label := range [...]mc.Symbol{s.begin, end, s.info} {
		s.address(label)
	}
	s.Out.Enter(s.section)
}
