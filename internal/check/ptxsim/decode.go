package ptxsim

import (
	"slices"
	"strconv"
	"strings"
)

// code is a function ready to run. Every operand is a register of its frame, constants included.
type code struct {
	instructions []instruction
	initial      []uint64 // the registers
	specials     []special
	locals       []local // the results and the parameters come first
}

type instruction struct {
	text    string
	guard   register
	negated bool
	run     action
}

type action func(t *thread)

// register is a place in a frame. One of 128 bits also fills the next.
type register struct {
	index int
	mask  uint64
}

// special is a register that is set as a frame begins.
type special struct {
	register
	name string
}

// local is a variable of the frame, whose address a register holds.
type local struct {
	register
	*symbol
}

// operand is a register, a list of them, or an address.
type operand struct {
	register
	list   []register
	offset uint64
	size   int    // of the variable that it names, if any
	label  string // what it names, if that is not declared
}

// statement is an instruction as it is written.
type statement struct {
	name      string
	modifiers []string
	types     []valueType // those among the modifiers
	operands  []operand
}

func (s *statement) has(modifier string) bool { return slices.Contains(s.modifiers, modifier) }

// oneOf returns the first of some modifiers that the statement has, or "".
func (s *statement) oneOf(modifiers ...string) string {
	if i := slices.IndexFunc(modifiers, s.has); i >= 0 {
		return modifiers[i]
	}
	return ""
}

func (s *statement) lastType() valueType {
	if len(s.types) == 0 {
		panic(fault("unknown instruction"))
	}
	return s.types[len(s.types)-1]
}

type decoder struct {
	*code
	machine *Machine
	module  *module
	scopes  []map[string]operand
	labels  map[string]int
	tables  map[string][]tokens
}

func (m *Machine) decode(f *function) *code {
	d := &decoder{code: &code{}, machine: m, module: f.module, labels: map[string]int{}, tables: map[string][]tokens{}}
	d.scopes = append(d.scopes, map[string]operand{"_": {register: d.newRegister(64, 0)}})
	for _, s := range slices.Concat(f.results, f.params) {
		d.declare(s)
	}
	for t := f.body; len(t) > 0; {
		switch {
		case t.accept("{"):
			d.scopes = append(d.scopes, map[string]operand{})
		case t.accept("}"):
			d.scopes = d.scopes[:len(d.scopes)-1]
		case len(t) > 2 && t[1] == ":" && t[2] == ".branchtargets":
			table := t.until(";")
			targets := table[3:]
			d.tables[table[0]] = targets.list()
		case len(t) > 1 && t[1] == ":":
			d.labels[t[0]], t = len(d.instructions), t[2:]
		default:
			d.statement(t.until(";"))
		}
	}
	d.statement(tokens{"ret"})
	return d.code
}

func (d *decoder) newRegister(bits int, value uint64) register {
	d.initial = append(d.initial, value, value)[:len(d.initial)+(bits+63)/64]
	return register{len(d.initial) - (bits+63)/64, lowBits(bits)}
}

func (d *decoder) declare(s *symbol) {
	o := operand{register: d.newRegister(64, 0), size: s.size}
	if s.space == sharedSpace {
		d.initial[o.index] = d.machine.shared.allocate(s.size, s.align, garbage)
	} else {
		d.locals = append(d.locals, local{o.register, s})
	}
	d.scopes[len(d.scopes)-1][s.name] = o
}

func (d *decoder) declareRegisters(t tokens) {
	element, _ := typeNamed(t.next()[1:])
	for _, item := range t.list() {
		names := []string{item.next()}
		if item.accept("<") {
			for i := range item.number() {
				names = append(names, names[0]+strconv.FormatUint(i, 10))
			}
		}
		for _, name := range names {
			d.scopes[len(d.scopes)-1][name] = operand{register: d.newRegister(element.width(), garbageWord&lowBits(element.width()))}
		}
	}
}

func (d *decoder) statement(t tokens) {
	switch t.peek() {
	case "", ".pragma", ".callprototype":
	case ".reg":
		d.declareRegisters(t[1:])
	case ".local", ".param", ".shared":
		d.declare(t.declaration())
	default:
		d.instructions = append(d.instructions, d.instruction(t))
	}
}

// instruction leaves any fault for when the instruction runs.
func (d *decoder) instruction(t tokens) (in instruction) {
	var err error
	defer func() {
		if err != nil {
			in.run = func(*thread) { panic(fault(err.Error())) }
		}
	}()
	defer catch(&err)
	in.text = strings.Join(t, " ")
	if t.accept("@") {
		in.negated = t.accept("!")
		in.guard = d.operand(tokens{t.next()}).register
	}
	words := strings.Split(t.next(), ".")
	s := &statement{name: words[0], modifiers: words[1:]}
	for _, modifier := range s.modifiers {
		if element, ok := typeNamed(modifier); ok {
			s.types = append(s.types, element)
		}
	}
	for _, item := range t.list() {
		s.operands = append(s.operands, d.operand(item))
	}
	in.run = d.action(s)
	return in
}

func (d *decoder) action(s *statement) action {
	switch s.name {
	case "bra", "brx", "call", "ret", "exit", "trap":
		return d.control(s)
	case "ld", "ldu", "st", "atom", "red", "cvta", "isspacep", "alloca", "stacksave", "stackrestore":
		return access(s)
	case "bar", "barrier", "shfl", "vote", "match", "redux", "activemask":
		return collective(s)
	case "fence", "membar", "nanosleep", "prefetch":
		return func(*thread) {}
	}
	for _, o := range s.operands {
		if o.label != "" {
			panic(faultf("%s is not declared", o.label))
		}
	}
	return compute(s)
}

func (d *decoder) operand(t tokens) (o operand) {
	switch {
	case t.accept("["):
		inner := t.until("]")
		o = d.operand(tokens{inner.next()})
		o.offset = inner.offset()
		return o
	case t.peek() == "{" || t.peek() == "(":
		inner := t[1 : len(t)-1]
		for _, item := range inner.list() {
			o.list = append(o.list, d.operand(item).register)
		}
		return o
	case len(t) == 3 && t[1] == "|":
		o = d.operand(t[:1])
		o.list = append(o.list, d.operand(t[2:]).register)
		return o
	}
	o = d.named(t)
	o.list = []register{o.register}
	return o
}

func (d *decoder) named(t tokens) operand {
	name := t.peek()
	for _, scope := range slices.Backward(d.scopes) {
		if o, ok := scope[name]; ok && len(t) == 1 {
			return o
		}
	}
	if s := d.machine.lookUp(d.module, name); s != nil {
		t.next()
		return operand{register: d.newRegister(64, s.address+t.offset()), size: s.size}
	}
	switch {
	case name == "WARP_SZ":
		return operand{register: d.newRegister(64, warpSize)}
	case name[0] == '%':
		d.specials = append(d.specials, special{d.newRegister(64, 0), name[1:]})
		return operand{register: d.specials[len(d.specials)-1].register}
	case name[0] == '-' || name[0] >= '0' && name[0] <= '9':
		return operand{register: d.newRegister(64, t.number())}
	}
	return operand{register: d.newRegister(64, 0), label: name}
}

func (d *decoder) target(label string) int {
	at, ok := d.labels[label]
	if !ok {
		panic(faultf("no label %s", label))
	}
	return at
}

func (d *decoder) control(s *statement) action {
	switch s.name {
	case "bra":
		return func(t *thread) { t.next = d.target(s.operands[0].label) }
	case "brx":
		return func(t *thread) {
			table, i := d.tables[s.operands[1].label], t.get(s.operands[0].register)
			if i >= uint64(len(table)) {
				panic(fault("the index is past the table"))
			}
			t.next = d.target(table[i][0])
		}
	case "ret":
		return (*thread).leave
	case "exit":
		return func(t *thread) { t.exited = true }
	case "trap":
		panic(fault("it traps"))
	}
	var results, arguments []local
	operands := s.operands
	if operands[0].mask == 0 {
		results, operands = d.variables(operands[0]), operands[1:]
	}
	if len(operands) > 1 {
		arguments = d.variables(operands[1])
	}
	return func(t *thread) {
		i := t.get(operands[0].register) - 1
		if i >= uint64(len(d.machine.functions)) {
			panic(fault("no function is defined there"))
		}
		t.enter(d.machine.functions[i], t.contents(results), t.contents(arguments))
	}
}

func (d *decoder) variables(o operand) (list []local) {
	for _, r := range o.list {
		i := slices.IndexFunc(d.locals, func(l local) bool { return l.register == r })
		if i < 0 {
			panic(fault("a call takes only variables"))
		}
		list = append(list, d.locals[i])
	}
	return list
}
