package regex

import (
	"slices"
	"strings"
)

// A Span is the bytes from Start up to End.
type Span struct{ Start, End int }

// A Capture names a part of a Matcher's expression.
type Capture int

// A piece is a stretch of a Matcher's code. Matches are divided among pieces.
type piece struct {
	from, to int32
	repeats  Capture // the piece whose text this one must repeat, or noCapture
	matched  Span
}

const noCapture Capture = -1

// A thread is a state of the automaton, with where its match began.
type thread struct {
	pc    int32
	start int
}

// A Matcher searches one text for a succession of expressions, each built by
// Reset and then calls that append to it. Without back-references, a search
// takes time in proportion to the text it passes over.
type Matcher struct {
	original string
	text     string // original, in lower case if foldCase
	foldCase bool

	code     []inst
	pieces   []piece
	groups   []Capture // by number in the whole expression; noCapture for nested groups
	captures bool
	backrefs bool

	window        Span
	prefix        []byte
	current, next []thread
	stack         []int32
	visited       []uint64 // by pc, the last step that reached it
	step          uint64
	ends          []int
	deadEnds      map[thread]bool // pieces and positions from which divide has failed
}

// NewMatcher returns a Matcher for text.
func NewMatcher(text string, foldCase bool) *Matcher {
	m := &Matcher{original: text, text: text, foldCase: foldCase}
	if foldCase {
		m.text = Fold(text)
	}
	return m
}

// Text returns the text as it is searched, with its case folded.
func (m *Matcher) Text() string { return m.text }

// Reset empties the expression.
func (m *Matcher) Reset() {
	m.code, m.pieces, m.groups = m.code[:0], m.pieces[:0], m.groups[:0]
	m.captures, m.backrefs = false, false
}

// endPiece makes a piece of the code from an index on.
func (m *Matcher) endPiece(from int, repeats Capture) Capture {
	m.pieces = append(m.pieces, piece{from: int32(from), to: int32(len(m.code)), repeats: repeats})
	return Capture(len(m.pieces) - 1)
}

// Literal appends text that matches itself.
func (m *Matcher) Literal(text string) {
	from := len(m.code)
	for _, char := range []byte(text) {
		if m.foldCase {
			char = lower(char)
		}
		m.code = append(m.code, inst{op: opByte, char: char})
	}
	m.endPiece(from, noCapture)
}

// Append appends a fragment.
func (m *Matcher) Append(f *Fragment) {
	base := len(m.groups) - 1
	for range f.groups {
		m.groups = append(m.groups, noCapture)
	}
	for _, t := range f.terms {
		if t.backref != 0 {
			m.Repeat(m.groups[base+t.backref])
			continue
		}
		from := len(m.code)
		m.code = append(m.code, t.code...)
		if c := m.endPiece(from, noCapture); t.group != 0 {
			m.groups[base+t.group] = c
		}
	}
}

// Group appends a fragment whose text is wanted. It must come from ParseGroup.
func (m *Matcher) Group(f *Fragment) Capture {
	m.Append(f)
	m.captures = true
	return Capture(len(m.pieces) - 1)
}

// ParseGroup is Parse for an expression that will be captured whole. It may be empty.
func ParseGroup(source string, foldCase bool) (*Fragment, error) {
	if source == "" {
		return &Fragment{terms: []term{{}}}, nil
	}
	f, err := Parse(source, foldCase)
	if err != nil {
		return nil, err
	}
	code, err := join(f.terms)
	return &Fragment{terms: []term{{code: code}}, multiline: f.multiline}, err
}

// Repeat appends a back-reference. The automaton gets a copy of the group
// without its anchors, which accepts too much; divide then compares the texts.
func (m *Matcher) Repeat(c Capture) {
	from := len(m.code)
	for _, in := range m.code[m.pieces[c].from:m.pieces[c].to] {
		if in.op >= opLineStart {
			in = inst{op: opJump, offset: 1}
		}
		m.code = append(m.code, in)
	}
	m.endPiece(from, c)
	m.captures, m.backrefs = true, true
}

// Captured returns the text that a group took in the last match.
func (m *Matcher) Captured(c Capture) string {
	span := m.pieces[c].matched
	return m.original[span.Start:span.End]
}

// Find returns the leftmost-longest match within a window of the text.
func (m *Matcher) Find(window Span) (Span, bool) {
	m.window = window
	m.prefix = m.prefix[:0]
	for _, in := range m.code {
		if in.op != opByte {
			break
		}
		m.prefix = append(m.prefix, in.char)
	}
	if len(m.visited) <= len(m.code) {
		m.visited = make([]uint64, 2*len(m.code)+1)
	}
	for from := window.Start; from <= window.End; {
		match, ok := m.search(from)
		if !ok || !m.captures {
			return match, ok
		}
		ends := []int{match.End}
		if m.backrefs {
			m.ends = m.ends[:0]
			ends = slices.Clone(m.appendEnds(0, int32(len(m.code)), match))
		}
		for _, end := range slices.Backward(ends) {
			m.ends, m.deadEnds = m.ends[:0], nil
			if m.divide(0, Span{match.Start, end}) {
				return Span{match.Start, end}, true
			}
		}
		from = match.Start + 1
	}
	return Span{}, false
}

// search runs the automaton from every position at once. Threads stay in order
// of their start, so the leftmost claims each state.
func (m *Matcher) search(from int) (match Span, found bool) {
	accept := int32(len(m.code))
	prefix := string(m.prefix)
	m.current = m.current[:0]
	for pos := from; ; pos++ {
		if len(m.current) == 0 {
			if found {
				return match, true
			}
			skip := strings.Index(m.text[pos:m.window.End], prefix)
			if skip < 0 {
				return match, false
			}
			pos += skip
			if len(prefix) == len(m.code) {
				return Span{pos, pos + len(prefix)}, true
			}
			m.step++
		}
		if !found {
			m.current = m.follow(m.current, thread{0, pos}, accept, pos)
		}
		if m.visited[accept] == m.step {
			i := slices.IndexFunc(m.current, func(t thread) bool { return t.pc == accept })
			match, found = Span{m.current[i].start, pos}, true
			m.current = slices.DeleteFunc(m.current, func(t thread) bool { return t.start > match.Start })
		}
		if pos == m.window.End {
			return match, found
		}
		m.advance(accept, pos)
	}
}

// appendEnds appends to m.ends, in order, each position in the span at which
// the code from pc to accept can stop when begun at the span's start.
func (m *Matcher) appendEnds(pc, accept int32, span Span) []int {
	m.step++
	m.current = m.follow(m.current[:0], thread{pc: pc}, accept, span.Start)
	for pos := span.Start; len(m.current) > 0; pos++ {
		if m.visited[accept] == m.step {
			m.ends = append(m.ends, pos)
		}
		if pos == span.End {
			break
		}
		m.advance(accept, pos)
	}
	return m.ends
}

// advance moves the current threads over the byte at pos.
func (m *Matcher) advance(accept int32, pos int) {
	m.step++
	char, next := m.text[pos], m.next[:0]
	for _, t := range m.current {
		if t.pc == accept {
			continue
		}
		if in := &m.code[t.pc]; in.op == opByte && in.char == char || in.op == opSet && in.set.has(char) {
			next = m.follow(next, thread{t.pc + 1, t.start}, accept, pos+1)
		}
	}
	m.current, m.next = next, m.current
}

// follow appends the states that t reaches at pos without consuming a byte.
func (m *Matcher) follow(threads []thread, t thread, accept int32, pos int) []thread {
	for pc := t.pc; ; {
		if m.visited[pc] != m.step {
			m.visited[pc] = m.step
			if pc == accept || m.code[pc].op <= opSet {
				threads = append(threads, thread{pc, t.start})
			} else if in := &m.code[pc]; in.op == opFork {
				m.stack = append(m.stack, pc+1, pc+in.offset)
			} else if in.op == opJump {
				m.stack = append(m.stack, pc+in.offset)
			} else if m.holds(in.op, pos) {
				m.stack = append(m.stack, pc+1)
			}
		}
		top := len(m.stack) - 1
		if top < 0 {
			return threads
		}
		pc, m.stack = m.stack[top], m.stack[:top]
	}
}

func (m *Matcher) holds(anchor opcode, pos int) bool {
	before, after := byte('\n'), byte('\n')
	if pos > m.window.Start {
		before = m.text[pos-1]
	}
	if pos < m.window.End {
		after = m.text[pos]
	}
	switch anchor {
	case opLineStart:
		return before == '\n'
	case opLineEnd:
		return after == '\n'
	case opWordStart:
		return !isWord(before) && isWord(after)
	default:
		return isWord(before) && !isWord(after)
	}
}

// divide shares a span among the pieces from i on, each from the left taking as
// much as leaves a match for the rest.
func (m *Matcher) divide(i int, span Span) bool {
	if i == len(m.pieces) {
		return span.Start == span.End
	}
	p := &m.pieces[i]
	if p.repeats != noCapture {
		text := m.Captured(p.repeats)
		return strings.HasPrefix(m.original[span.Start:span.End], text) && m.divide(i+1, Span{span.Start + len(text), span.End})
	}
	here := thread{int32(i), span.Start}
	if m.deadEnds[here] {
		return false
	}
	base := len(m.ends)
	for _, end := range slices.Backward(m.appendEnds(p.from, p.to, span)[base:]) {
		p.matched = Span{span.Start, end}
		if m.divide(i+1, Span{end, span.End}) {
			return true
		}
	}
	// A failure stands whatever came before, unless a later piece repeats an earlier.
	if len(m.ends) > base && !slices.ContainsFunc(m.pieces[i:], func(p piece) bool { return p.repeats != noCapture && int(p.repeats) < i }) {
		if m.deadEnds == nil {
			m.deadEnds = map[thread]bool{}
		}
		m.deadEnds[here] = true
	}
	m.ends = m.ends[:base]
	return false
}
