package nvptx_test

import (
	"encoding/binary"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// This file and its neighbour interpret PTX for one thread. They follow NVIDIA's description of the
// instructions, share no code with the back end, and are themselves checked on llc's output.

// statement is an instruction or a declaration.
type statement struct {
	text     string
	guard    string // "%p1", "!%p1" or ""
	words    []string
	operands []string
}

func (s *statement) has(modifier string) bool { return slices.Contains(s.words[1:], modifier) }

type function struct {
	variables []string // the declarations of the result and the parameters
	body      []statement
	labels    map[string]int
}

// machine has one array for all memory. A local address is an index into it, and the generic address
// of the same byte is localWindow more, so that confusing the two is a fault.
type machine struct {
	functions map[string]*function
	memory    []byte
	stack     uint64 // where local memory starts
	steps     int
}

const (
	localWindow = 1 << 40
	maxSteps    = 5_000_000
)

var (
	comment     = regexp.MustCompile(`//.*`)
	definition  = regexp.MustCompile(`(?s)\.(?:func|entry)\s+(?:\(([^()]*)\))?\s*([\w$.]+)\(([^()]*)\)[^{;]*\{(.*?)\n\}`)
	labelPrefix = regexp.MustCompile(`^([\w$]+)\s*:\s*`)
	operand     = regexp.MustCompile(`\{[^}]*\}|\([^)]*\)|[^,\s][^,]*`)
	variable    = regexp.MustCompile(`(?:\.align (\d+) )?\.[buf](\d+)\s+(?:\.ptr \.align \d+ )?([\w$.]+)(?:\[(\d+)\])?`)
)

func load(ptx string) *machine {
	m := &machine{functions: map[string]*function{}, memory: make([]byte, 64)}
	for _, match := range definition.FindAllStringSubmatch(comment.ReplaceAllString(ptx, ""), -1) {
		f := &function{variables: operand.FindAllString(match[1]+","+match[3], -1), labels: map[string]int{}}
		for text := range strings.SplitSeq(match[4], ";") {
			for trimmed := ""; trimmed != text; {
				trimmed, text = text, strings.TrimLeft(text, "{} \t\n")
				if label := labelPrefix.FindStringSubmatch(text); label != nil {
					f.labels[label[1]], text = len(f.body), text[len(label[0]):]
				}
			}
			if text != "" {
				f.body = append(f.body, parseStatement(text))
			}
		}
		m.functions[match[2]] = f
	}
	return m
}

func parseStatement(text string) statement {
	s, fields := statement{text: text}, strings.Fields(text)
	if text[0] == '@' {
		s.guard, fields = fields[0][1:], fields[1:]
	}
	s.words, s.operands = strings.Split(fields[0], "."), operand.FindAllString(strings.Join(fields[1:], ""), -1)
	return s
}

func members(list string) []string { return operand.FindAllString(strings.Trim(list, "{}()"), -1) }

// allocate returns memory that is full of garbage.
func (m *machine) allocate(size, align int) uint64 {
	start := (len(m.memory) + align - 1) / align * align
	m.memory = append(m.memory, slices.Repeat([]byte{0xa5}, start+size-len(m.memory))...)
	return uint64(start)
}

// frame is one call of a function.
type frame struct {
	*machine
	values map[string]uint64 // registers, and the addresses of variables
	sizes  map[string]uint64 // of variables
	carry  uint64
}

func (f *frame) declare(text string) {
	match := variable.FindStringSubmatch(text)
	align, _ := strconv.Atoi(match[1])
	bits, _ := strconv.Atoi(match[2])
	count, _ := strconv.Atoi(match[4])
	size := bits / 8 * max(count, 1)
	f.values[match[3]], f.sizes[match[3]] = f.allocate(size, max(align, bits/8)), uint64(size)
}

// call runs a function on the variables at the given addresses: its result, if any, then its parameters.
func (m *machine) call(name string, variables ...uint64) {
	callee, f := m.functions[name], &frame{machine: m, values: map[string]uint64{}, sizes: map[string]uint64{}}
	if callee == nil || len(callee.variables) != len(variables) {
		panic(fmt.Errorf("no function %s has %d parameters and results", name, len(variables)))
	}
	for i, text := range callee.variables {
		f.declare(text)
		f.values[variable.FindStringSubmatch(text)[3]] = variables[i]
	}
	for next := 0; ; {
		s := &callee.body[next]
		next++
		if m.steps++; m.steps > maxSteps {
			panic(fmt.Errorf("%s does not end", name))
		}
		if s.guard != "" && f.read(s.guard) == 0 {
			continue
		}
		switch s.words[0] {
		case "ret":
			return
		case "bra":
			next = callee.labels[s.operands[0]]
		case "brx":
			next = callee.labels[callee.body[callee.labels[s.operands[1]]].operands[f.read(s.operands[0])]]
		default:
			f.execute(s)
		}
	}
}

func (f *frame) execute(s *statement) {
	defer func() {
		if fault := recover(); fault != nil {
			panic(fmt.Errorf("%s: %v", s.text, fault))
		}
	}()
	switch s.words[0] {
	case "":
		if s.words[1] == "param" || s.words[1] == "local" {
			f.declare(s.text)
		}
	case "fence", "membar", "stackrestore":
	case "stacksave":
		f.write(s.operands[0], uint64(len(f.memory)))
	case "alloca":
		f.write(s.operands[0], f.allocate(int(f.read(s.operands[1])), max(int(f.read(s.operands[2])), 8)))
	case "call":
		f.callOut(s)
	case "ld", "st", "atom":
		f.access(s)
	case "cvta":
		shift := map[bool]uint64{true: localWindow}[s.has("local")]
		if s.has("to") {
			shift = -shift
		}
		f.write(s.operands[0], f.read(s.operands[1])+shift)
	case "mov":
		f.move(s)
	default:
		f.compute(s)
	}
}

func (f *frame) callOut(s *statement) {
	var variables []uint64
	var name string
	for _, o := range s.operands {
		if o[0] == '(' {
			for _, variable := range members(o) {
				variables = append(variables, f.read(variable))
			}
		} else if name == "" {
			name = o
		}
	}
	if name[0] == '%' {
		name = f.functionNames()[f.read(name)]
	}
	f.call(name, variables...)
}

// functionNames lists the functions; the address of one is its index.
func (m *machine) functionNames() []string { return slices.Sorted(maps.Keys(m.functions)) }

func (f *frame) read(text string) uint64 {
	if value, ok := f.values[text]; ok {
		return value
	}
	switch {
	case text[0] == '!':
		return f.read(text[1:]) ^ 1
	case text[0] == '%': // an undefined value, as a phi may have
		return 0
	case strings.HasPrefix(text, "0f"), strings.HasPrefix(text, "0d"):
		text = "0x" + text[2:]
	case f.functions[text] != nil:
		return uint64(slices.Index(f.functionNames(), text))
	}
	digits, negative := strings.CutPrefix(strings.TrimSuffix(text, "U"), "-")
	value, err := strconv.ParseUint(digits, 0, 64)
	if err != nil {
		panic(err)
	}
	if negative {
		return -value
	}
	return value
}

func registerBits(name string) int {
	return map[string]int{"%p": 1, "%rs": 16, "%r": 32, "%rd": 64, "%SP": 64, "%SPL": 64, "%top": 64}[strings.TrimRight(name, "0123456789")]
}

func (f *frame) write(register string, value uint64) {
	f.values[register] = extend(value, registerBits(register), false)
}

func (f *frame) move(s *statement) {
	to, from, bits := members(s.operands[0]), members(s.operands[1]), typeNamed(s.words[1]).bits
	var value uint64
	for i, part := range from {
		value |= extend(f.read(part), bits/len(from), false) << (i * bits / len(from))
	}
	for i, part := range to {
		f.values[part] = extend(value>>(i*bits/len(to)), bits/len(to), false)
	}
}

// bytes returns the memory that an access reaches, which must be aligned and within bounds.
func (f *frame) bytes(s *statement, address string, size int) []byte {
	base, offsetText, _ := strings.Cut(strings.Trim(address, "[]"), "+")
	offset, _ := strconv.ParseInt(offsetText, 10, 64)
	if limit, named := f.sizes[base]; named && uint64(offset)+uint64(size) > limit {
		panic("past the end of the variable")
	}
	at := f.read(base) + uint64(offset)
	if !s.has("local") && !s.has("global") && !s.has("param") {
		if (at >= localWindow) != (at%localWindow >= f.stack) {
			panic("not a generic address")
		}
		at %= localWindow
	}
	if at%uint64(size) != 0 {
		panic("misaligned")
	}
	return f.memory[at : at+uint64(size)]
}

func (f *frame) access(s *statement) {
	t := typeNamed(s.words[len(s.words)-1])
	size := t.bits * t.lanes / 8
	get := func(memory []byte) uint64 {
		return extend(binary.LittleEndian.Uint64(append(memory[:size:size], make([]byte, 8)...)), 8*size, t.signed)
	}
	put := func(memory []byte, value uint64) { copy(memory[:size], binary.LittleEndian.AppendUint64(nil, value)) }
	switch s.words[0] {
	case "ld":
		registers := members(s.operands[0])
		memory := f.bytes(s, s.operands[1], size*len(registers))
		for i, register := range registers {
			f.write(register, get(memory[i*size:]))
		}
	case "st":
		values := members(s.operands[1])
		memory := f.bytes(s, s.operands[0], size*len(values))
		for i, value := range values {
			put(memory[i*size:], f.read(value))
		}
	default:
		memory := f.bytes(s, s.operands[1], size)
		old := get(memory)
		put(memory, f.update(s, t, old))
		f.write(s.operands[0], old)
	}
}

// update returns what an atom stores.
func (f *frame) update(s *statement, t valueType, old uint64) uint64 {
	x := extend(f.read(s.operands[2]), t.bits*t.lanes, t.signed)
	switch {
	case s.has("cas") && old == x:
		return f.read(s.operands[3])
	case s.has("cas"):
		return old
	case s.has("exch"), s.has("dec") && (old == 0 || old > x):
		return x
	case s.has("dec"):
		return old - 1
	case s.has("inc") && old >= x:
		return 0
	case s.has("inc"):
		return old + 1
	}
	operation := slices.IndexFunc(s.words, func(word string) bool { return strings.Contains(" add and or xor min max ", " "+word+" ") })
	return f.evaluate(&statement{words: s.words[operation:]}, t, [4]uint64{old, x})
}
