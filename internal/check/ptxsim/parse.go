package ptxsim

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

type module struct {
	symbols     map[string]*symbol // those that it defines
	initialized []*symbol
}

// symbol is a variable or a function.
type symbol struct {
	name        string
	visible     bool
	space       space
	size, align int
	bits        int // of an element
	address     uint64
	initial     tokens
	function    *function
}

type function struct {
	name            string
	module          *module
	isKernel        bool
	results, params []*symbol
	body            tokens
	code            *code // once it has been called
}

// tokens is a stretch of PTX that is read from the front.
type tokens []string

var (
	// Comments and the directives that end with their line mean nothing here, nor does debug information.
	ignored = regexp.MustCompile(`//.*|(?s:/\*.*?\*/)|\.(loc|file|version|target|address_size)\s.*|\.section\s[^}]*\}`)
	token   = regexp.MustCompile(`[%\w$.]+(::[\w.]+)*|"[^"]*"|\S`)
)

func (t *tokens) peek() string {
	if len(*t) == 0 {
		return ""
	}
	return (*t)[0]
}

func (t *tokens) next() string {
	word := t.peek()
	if word == "" {
		panic(fault("the PTX ends too soon"))
	}
	*t = (*t)[1:]
	return word
}

func (t *tokens) accept(word string) bool {
	if t.peek() != word {
		return false
	}
	t.next()
	return true
}

// until takes what comes before a token that is outside all brackets, and then that token, unless the end comes first.
func (t *tokens) until(end string) (before tokens) {
	for i, depth := 0, 0; i < len(*t); i++ {
		switch word := (*t)[i]; {
		case word == end && depth == 0:
			before, *t = (*t)[:i], (*t)[i+1:]
			return before
		case word == "(" || word == "[" || word == "{":
			depth++
		case word == ")" || word == "]" || word == "}":
			depth--
		}
	}
	before, *t = *t, nil
	return before
}

func (t *tokens) list() (items []tokens) {
	for len(*t) > 0 {
		items = append(items, t.until(","))
	}
	return items
}

// number reads an integer or the bits of a float, with any sign.
func (t *tokens) number() uint64 {
	if t.accept("-") {
		return -t.number()
	}
	text := strings.TrimSuffix(t.next(), "U")
	if strings.HasPrefix(text, "0f") || strings.HasPrefix(text, "0d") {
		text = "0x" + text[2:]
	}
	n, err := strconv.ParseUint(text, 0, 64)
	if err != nil {
		panic(faultf("%s is not declared", text))
	}
	return n
}

// offset reads any +n.
func (t *tokens) offset() uint64 {
	if t.accept("+") {
		return t.number()
	}
	return 0
}

// declaration reads a variable up to its initial value.
func (t *tokens) declaration() *symbol {
	s, pointee := &symbol{}, false
	for t.peek() != "" && t.peek()[0] == '.' {
		switch word := t.next()[1:]; word {
		case "ptr": // what follows is about its target
			pointee = true
		case "align":
			if n := t.number(); !pointee {
				s.align = int(n)
			}
		case "attribute":
			t.next()
			t.until(")")
		default:
			if space, ok := spaceNamed(word); ok && !pointee {
				s.space = space
			} else if element, ok := typeNamed(word); ok {
				s.bits = element.width()
			}
		}
	}
	s.name, s.size, s.align = t.next(), s.bits/8, max(s.align, s.bits/8, 1)
	if t.accept("[") {
		if length := t.until("]"); len(length) == 0 {
			s.size = 0
		} else {
			s.size *= int(length.number())
		}
	}
	return s
}

func (t *tokens) parameters() (params []*symbol) {
	if t.accept("(") {
		all := t.until(")")
		for _, item := range all.list() {
			params = append(params, item.declaration())
		}
	}
	return params
}

func (m *Machine) parse(source string) *module {
	mod := &module{symbols: map[string]*symbol{}}
	for t := tokens(token.FindAllString(ignored.ReplaceAllString(source, ""), -1)); len(t) > 0; {
		linkage := ""
		if slices.Contains([]string{".visible", ".weak", ".common", ".extern"}, t.peek()) {
			linkage = t.next()
		}
		var s *symbol
		switch t.peek() {
		case ".func", ".entry":
			s = m.parseFunction(mod, &t)
		case ".alias":
			names := t.until(";")
			mod.symbols[names[1]] = mod.symbols[names[3]]
		default:
			s = m.parseVariable(mod, t.until(";"), linkage == ".extern")
		}
		if s != nil {
			s.visible, mod.symbols[s.name] = linkage != "" || s.function != nil && s.function.isKernel, s
		}
	}
	return mod
}

// parseFunction returns nil for a prototype.
func (m *Machine) parseFunction(mod *module, t *tokens) *symbol {
	f := &function{module: mod, isKernel: t.next() == ".entry"}
	f.results = t.parameters()
	f.name = t.next()
	f.params = t.parameters()
	for !t.accept("{") {
		if t.next() == ";" {
			return nil
		}
	}
	f.body = t.until("}")
	m.functions = append(m.functions, f)
	return &symbol{name: f.name, function: f, address: uint64(len(m.functions))}
}

// parseVariable returns nil for one that lies elsewhere.
func (m *Machine) parseVariable(mod *module, t tokens, external bool) *symbol {
	s := t.declaration()
	switch {
	case external && s.space == sharedSpace:
		s.address = sharedSpace.base() + dynamicOffset
	case external:
		return nil
	case s.space == sharedSpace:
		s.address = m.shared.allocate(s.size, s.align, garbage)
	case s.space == constantSpace:
		s.address = m.constants.allocate(s.size, s.align, 0)
	default:
		s.address = m.Allocate(make([]byte, s.size))
	}
	if t.accept("=") {
		s.initial = t
		if t.accept("{") {
			s.initial = t.until("}")
		}
		mod.initialized = append(mod.initialized, s)
	}
	return s
}

func (m *Machine) initialize(mod *module, s *symbol) {
	for i, item := range s.initial.list() {
		size := s.bits / 8
		address := s.address + uint64(i*size)
		if s.space == constantSpace {
			put(m.constants.at(address, size), m.evaluate(mod, item))
		} else {
			put(m.global(address, size), m.evaluate(mod, item))
		}
	}
}

// evaluate returns an element of an initial value.
func (m *Machine) evaluate(mod *module, t tokens) uint64 {
	if t.accept("generic") {
		t.next()
		s := m.lookUp(mod, t.until(")")[0])
		return s.address + s.space.window() + t.offset()
	}
	if s := m.lookUp(mod, t.peek()); s != nil {
		t.next()
		return s.address + t.offset()
	}
	n := t.number()
	if t.accept("(") { // a mask picks one byte
		return m.evaluate(mod, t.until(")")) & n / (n & -n)
	}
	return n
}
