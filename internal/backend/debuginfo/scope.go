package debuginfo

import (
	"slices"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/di"
	"github.com/gollc/gollc/internal/mc"
)

// Locator is a worker's workspace for finding where in the source instructions come from.
type Locator struct {
	*Module

	f          *ir.Func
	subprogram ir.MD
	unit       unitID
	retained   ir.MD // the subprogram's list of what is to be described even if it is gone

	scopes   []scope
	byKey    map[scopeKey]ScopeID
	points   []Point
	pointOf  []uint32 // by Origin: 1 + an index into points
	lastSite ir.Site
	chain    []link
	nodes    *[1 << scopeCacheBits]scopeNode
	decoder
}

const scopeCacheBits = 11

// ScopeID names a block or an inlined call within a function, whose own scope is 0. It is greater than its parent's.
type ScopeID uint32

// Point is a place in the source. One with no file is unknown, and line 0 is none in particular.
type Point struct {
	mc.Row
	Scope ScopeID
}

type scope struct {
	node   ir.MD
	parent ScopeID
	frame  ScopeID // the nearest that is a function's, which may be itself
	depth  uint32
	call   mc.Row // where a function was inlined
}

// scopeKey tells the copies of a scope apart, by the calls that the input and gollc inlined it at.
type scopeKey struct {
	node, inlinedAt ir.MD
	via             ir.Origin
}

// scopeNode is what is needed of a scope's metadata, which is slow to decode.
type scopeNode struct {
	id, parent          ir.MD
	file, discriminator uint32
	kind                di.Kind
}

type link struct {
	scopeKey
	kind di.Kind
	call mc.Row
}

// Start begins a function. If that has debug information, it returns the row of its opening brace.
func (l *Locator) Start(f *ir.Func) (opening mc.Row, described bool) {
	if l.Module == nil {
		return mc.Row{}, false
	}
	if l.subprogram = f.Global.Attached("dbg"); l.subprogram == 0 {
		return mc.Row{}, false
	}
	node := l.decode(l.Module, l.subprogram)
	if l.unit = l.unitOf[node.Field(di.Unit).Node]; l.unit == silent || node.Kind != di.KindSubprogram {
		return mc.Row{}, false
	}
	l.f, l.retained, l.lastSite = f, node.Field(di.RetainedNodes).Node, ir.Site{}
	l.scopes, l.points, l.pointOf = append(l.scopes[:0], scope{node: l.subprogram}), l.points[:0], l.pointOf[:0]
	l.byKey = emptied(l.byKey)
	if l.nodes == nil {
		l.nodes = new([1 << scopeCacheBits]scopeNode)
	}
	line := node.Field(di.ScopeLine).Int
	if line == 0 {
		line = node.Field(di.Line).Int
	}
	return mc.Row{File: l.files[node.Field(di.File).Node], Line: lineNumber(uint32(line))}, true
}

// emptied returns an empty map. It drops a large one, which would be slow to clear after each small function.
func emptied[K comparable, V any](m map[K]V) map[K]V {
	const large = 512
	if m == nil || len(m) > large {
		return map[K]V{}
	}
	clear(m)
	return m
}

// lineNumber makes 0 of a line that assemblers refuse.
func lineNumber(line uint32) uint32 { return uint32(max(int32(line), 0)) }

// At returns the place of an instruction.
func (l *Locator) At(origin ir.Origin) Point {
	if int(origin) < len(l.pointOf) && l.pointOf[origin] != 0 {
		return l.points[l.pointOf[origin]-1]
	}
	site := l.f.Sites[origin]
	if site.Loc == 0 {
		return Point{}
	}
	if last := l.lastSite; site.Loc != last.Loc || site.InlinedAt != last.InlinedAt || site.NoLine != last.NoLine {
		key, row := l.read(site)
		l.points, l.lastSite = append(ir.WithRoom(l.points, 1), Point{row, l.scopeOf(key)}), site
	}
	l.pointOf = ir.Extended(l.pointOf, int(origin)+1)
	l.pointOf[origin] = uint32(len(l.points))
	return l.points[len(l.points)-1]
}

// setPoint gives an origin another place than its site's.
func (l *Locator) setPoint(origin ir.Origin, p Point) {
	l.points, l.lastSite, l.pointOf = append(l.points, p), ir.Site{}, ir.Extended(l.pointOf, int(origin)+1)
	l.pointOf[origin] = uint32(len(l.points))
}

// common returns the place of an instruction that stands for two.
func (l *Locator) common(a, b Point) Point {
	if a.File == 0 || b.File == 0 {
		return Point{}
	}
	// Seen from the function that holds both, code of an inlined one is on the line of its call.
	for a.Scope != b.Scope {
		deeper := &a
		if l.scopes[b.Scope].depth > l.scopes[a.Scope].depth {
			deeper = &b
		}
		s := &l.scopes[deeper.Scope]
		if s.frame == deeper.Scope && s.call.File != 0 {
			deeper.Row = s.call
		}
		deeper.Scope = s.parent
	}
	if a.File != b.File || a.Line != b.Line {
		a.Row = mc.Row{File: a.File}
	} else if a.Row != b.Row {
		a.Row = mc.Row{File: a.File, Line: a.Line}
	}
	return a
}

func (l *Locator) read(site ir.Site) (scopeKey, mc.Row) {
	if site.Loc == 0 {
		return scopeKey{}, mc.Row{}
	}
	at := l.meta.Location(site.Loc)
	node := l.scopeNode(at.Scope)
	row := mc.Row{File: node.file}
	if line := lineNumber(at.Line); line != 0 && !site.NoLine {
		row.Line, row.Column, row.Discriminator = line, uint32(uint16(at.Column)), node.discriminator
	}
	return scopeKey{at.Scope, at.InlinedAt, site.InlinedAt}, row
}

func (l *Locator) scopeNode(id ir.MD) *scopeNode {
	const golden = 0x9e3779b1
	cached := &l.nodes[uint32(id)*golden>>(32-scopeCacheBits)]
	if cached.id != id {
		node := l.decode(l.Module, id)
		*cached = scopeNode{id, node.Field(di.Scope).Node, l.files[node.Field(di.File).Node], 0, node.Kind}
		if node.Kind == di.KindLexicalBlockFile {
			cached.discriminator = uint32(max(int32(node.Field(di.Discriminator).Int), 0))
		}
	}
	return cached
}

// scopeOf returns a scope, and makes it and its ancestors if they are new.
func (l *Locator) scopeOf(key scopeKey) (id ScopeID) {
	for l.chain = l.chain[:0]; ; {
		node := l.scopeNode(key.node)
		isBlock := node.kind == di.KindLexicalBlock || node.kind == di.KindLexicalBlockFile
		if !isBlock && key.inlinedAt == 0 && key.via == 0 {
			break
		}
		if known, seen := l.byKey[key]; seen {
			id = known
			break
		}
		l.byKey[key] = 0 // which is where a cycle ends
		next := link{scopeKey: key, kind: node.kind}
		switch {
		case isBlock:
			key.node = node.parent
		case key.inlinedAt != 0:
			key, next.call = l.read(ir.Site{Loc: key.inlinedAt, InlinedAt: key.via})
		default:
			key, next.call = l.read(l.f.Sites[key.via])
		}
		l.chain = append(l.chain, next)
	}
	for _, next := range slices.Backward(l.chain) {
		if next.kind == di.KindLexicalBlock || next.kind == di.KindSubprogram {
			s := scope{next.node, id, l.scopes[id].frame, l.scopes[id].depth + 1, next.call}
			id = ScopeID(len(l.scopes))
			if next.kind == di.KindSubprogram {
				s.frame = id
			}
			l.scopes = append(ir.WithRoom(l.scopes, 1), s)
		}
		l.byKey[next.scopeKey] = id
	}
	return id
}

// Frame returns the scope of the function that another lies in: 0, or an inlined call.
func (l *Locator) Frame(id ScopeID) ScopeID { return l.scopes[id].frame }

// Inlined returns the place of an inlined call, and the linker's name for the function.
func (l *Locator) Inlined(frame ScopeID) (call Point, name string) {
	s := &l.scopes[frame]
	node := l.decode(l.Module, s.node)
	if name = node.Field(di.LinkageName).Text; name == "" {
		name = node.Field(di.Name).Text
	}
	return Point{s.call, s.parent}, name
}
