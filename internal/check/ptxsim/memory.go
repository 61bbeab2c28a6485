package ptxsim

import (
	"bytes"
	"slices"
	"strings"
)

// space is a state space. Addresses in global memory are also generic ones; those of any other have
// 32 bits, and are generic only within its window.
type space uint8

const (
	genericSpace space = iota
	globalSpace
	sharedSpace
	localSpace
	constantSpace
	paramSpace
)

const (
	bufferShift = 32 // a global address is the number of a buffer above an offset
	windowShift = 48
	// dynamicOffset is where dynamic shared memory starts, after the most that variables may take.
	dynamicOffset = 48 << 10

	garbage     = 0xa5
	garbageWord = 0xa5a5a5a5a5a5a5a5
)

func spaceNamed(name string) (space, bool) {
	i := slices.Index([]string{"", "global", "shared", "local", "const", "param"}, strings.TrimSuffix(name, "::cta"))
	return space(max(i, 0)), i > 0
}

func (s space) base() uint64 { return uint64(s) << 28 }

// window returns what makes an address of the space a generic one.
func (s space) window() uint64 {
	if s <= globalSpace {
		return 0
	}
	return uint64(s) << windowShift
}

func spaceOf(generic uint64) space { return max(space(generic>>windowShift), globalSpace) }

// arena is the memory of one space.
type arena struct {
	base  uint64
	bytes []byte
}

func (a *arena) allocate(size, align int, fill byte) uint64 {
	start := (len(a.bytes) + align - 1) / align * align
	if start+size >= 1<<28 {
		panic(fault("out of memory"))
	}
	a.bytes = append(a.bytes, bytes.Repeat([]byte{fill}, start+size-len(a.bytes))...)
	return a.base + uint64(start)
}

func (a *arena) at(address uint64, size int) []byte { return within(a.bytes, address-a.base, size) }

func within(memory []byte, offset uint64, size int) []byte {
	if offset > uint64(len(memory)) || offset+uint64(size) > uint64(len(memory)) {
		panic(fault("the address is out of bounds"))
	}
	return memory[offset:][:size]
}

func (m *Machine) global(address uint64, size int) []byte {
	var buffer []byte
	if i := address>>bufferShift - 1; i < uint64(len(m.buffers)) {
		buffer = m.buffers[i]
	}
	return within(buffer, address&lowBits(bufferShift), size)
}

func (t *thread) reach(in space, o *operand, size int, writes bool) []byte {
	address, b := t.get(o.register)+o.offset, t.block
	if o.mask>>32 == 0 {
		address &= o.mask
	}
	if in == genericSpace {
		in = spaceOf(address)
		address -= in.window()
	}
	if in == paramSpace && address < paramSpace.base() { // only a kernel's own are not on the stack
		in = localSpace
	}
	switch {
	case address%uint64(size) != 0:
		panic(fault("the address is misaligned"))
	case o.size > 0 && (o.offset >= uint64(o.size) || o.offset+uint64(size) > uint64(o.size)):
		panic(fault("the address is past the end of the variable"))
	case writes && in >= constantSpace:
		panic(fault("the memory cannot be written"))
	case in == globalSpace:
		return b.machine.global(address, size)
	case in > paramSpace:
		panic(fault("the address is out of bounds"))
	}
	return [...]*arena{sharedSpace: &b.shared, localSpace: &t.stack, constantSpace: &b.machine.constants, paramSpace: &b.params}[in].at(address, size)
}

func get(memory []byte) (value uint64) {
	for i, b := range memory {
		value |= uint64(b) << (8 * i)
	}
	return value
}

func put(memory []byte, value uint64) {
	for i := range memory {
		memory[i] = byte(value >> (8 * i))
	}
}

func access(s *statement) action {
	in, o := genericSpace, s.operands
	for _, modifier := range s.modifiers {
		if named, ok := spaceNamed(modifier); ok {
			in = named
		}
	}
	switch s.name {
	case "isspacep":
		return func(t *thread) { t.set(o[0].register, boolean(spaceOf(t.get(o[1].register)) == in)) }
	case "cvta":
		shift := in.window()
		if s.has("to") {
			shift = -shift
		}
		return func(t *thread) { t.set(o[0].register, t.get(o[1].register)+shift) }
	case "stacksave":
		return func(t *thread) { t.set(o[0].register, t.stack.allocate(0, 1, garbage)) }
	case "stackrestore":
		return func(t *thread) { t.stack.bytes = t.stack.at(t.stack.base, int(t.get(o[0].register)-t.stack.base)) }
	case "alloca":
		return func(t *thread) {
			t.set(o[0].register, t.stack.allocate(int(uint32(t.get(o[1].register))), max(int(t.get(o[2].register)), 8), garbage))
		}
	case "atom":
		return atomic(s, in, o[0].register, o[1:])
	case "red":
		return atomic(s, in, register{}, o)
	}
	element := s.lastType()
	size := element.width() / 8
	if s.name == "st" {
		return func(t *thread) {
			memory := t.reach(in, &o[0], size*len(o[1].list), true)
			for i, r := range o[1].list {
				put(memory[i*size:][:size], t.get(r))
			}
		}
	}
	return func(t *thread) {
		memory := t.reach(in, &o[1], size*len(o[0].list), false)
		for i, r := range o[0].list {
			t.set(r, extend(get(memory[i*size:][:size]), 8*size, element.signed))
		}
	}
}

// atomic takes the address and then the values. The zero register is a sink.
func atomic(s *statement, in space, result register, o []operand) action {
	size, x, y := s.lastType().width()/8, o[1].register, o[len(o)-1].register
	if size == 16 {
		compares := s.has("cas")
		return func(t *thread) {
			memory := t.reach(in, &o[0], size, true)
			old := []uint64{get(memory[:8]), get(memory[8:])}
			if !compares || slices.Equal(old, t.registers[x.index:][:2]) {
				put(memory[:8], t.registers[y.index])
				put(memory[8:], t.registers[y.index+1])
			}
			copy(t.registers[result.index:], old)
		}
	}
	update := reduction(s)
	return func(t *thread) {
		memory := t.reach(in, &o[0], size, true)
		old := get(memory)
		put(memory, update(old, t.get(x)&lowBits(8*size), t.get(y)))
		t.set(result, old)
	}
}

// reduction returns the operation that an atom or a redux names among its modifiers.
func reduction(s *statement) operation {
	name := s.oneOf("add", "and", "or", "xor", "min", "max")
	if name != "" {
		return operationOf(&statement{name: name, modifiers: s.modifiers, types: s.types})
	}
	name = s.oneOf("cas", "exch", "inc", "dec")
	return func(old, x, y uint64) uint64 {
		switch {
		case name == "cas" && old == x:
			return y
		case name == "cas":
			return old
		case name == "exch", name == "dec" && (old == 0 || old > x):
			return x
		case name == "dec":
			return old - 1
		case old >= x:
			return 0
		}
		return old + 1
	}
}
