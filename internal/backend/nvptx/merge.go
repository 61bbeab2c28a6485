package nvptx

import (
	"cmp"
	"slices"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/ir"
)

// merger finds the loads or stores of a block that one vector access can do.
//
// It gathers like accesses at constant offsets from one base into a chain, and closes the chain at
// anything that its members must not cross. Loads then move up to the first of their group, and
// stores down to the last. The bounds on chains keep the time linear.
type merger struct {
	g      *generator
	groups []group
	index  []uint32 // by Value: 1 + an index into groups
	chains []chain
	count  uint32 // of the accesses seen
}

const (
	maxChains      = 16
	maxChainLength = 64
)

// group is the accesses that one instruction does, in the order of their addresses.
type group struct {
	leader  ir.Value // the one in whose place it stands
	count   int
	members [maxElements]ir.Value
	// The first member's address may be computed after the leader, so the leader's own serves, less this.
	lead int64
}

// chainKey is what the members of a chain share.
type chainKey struct {
	op   ir.Op
	mem  ir.Mem // without the alignment
	base ir.Value
	bits int // of the registers
}

type chain struct {
	chainKey
	links []link
}

type link struct {
	access ir.Value
	offset int64
	align  ir.Align
	rank   uint32 // its place in the block
}

func (m *merger) groupOf(v ir.Value) group {
	if i := m.index[v]; i != 0 {
		return m.groups[i-1]
	}
	return group{leader: v, count: 1, members: [maxElements]ir.Value{v}}
}

func (m *merger) run(g *generator) {
	m.g, m.groups, m.index = g, m.groups[:0], ir.Cleared(m.index, g.NumValues())
	if !g.Optimize {
		return
	}
	for _, b := range g.Order {
		for v := range g.Instrs(b) {
			switch n := g.Node(v); {
			case (n.Op == ir.OpLoad || n.Op == ir.OpStore) && n.Mem().IsSimple():
				m.add(v)
			case n.Op.IsPure(), n.Op.IsCall() && g.Call(v).Has(ir.AttrReadNone) && !g.HasEffect(v):
			default:
				for len(m.chains) > 0 {
					m.close(len(m.chains) - 1)
				}
			}
		}
	}
}

func (m *merger) add(v ir.Value) {
	g, n := m.g, m.g.Node(v)
	args := g.Args(v)
	key, mem := chainKey{op: n.Op, mem: n.Mem().WithAlign(0), bits: n.Type.TotalBits()}, n.Mem()
	if n.Op == ir.OpStore {
		key.bits = g.Type(args[0]).TotalBits()
	}
	m.count++
	l := link{access: v, align: mem.Align(), rank: m.count}
	key.base, l.offset = g.split(args[len(args)-1])
	if symbol := g.symbolAt(key.base, mem.Space()); g.Op(symbol) == ir.OpGlobal {
		variable, offset := g.GlobalRef(symbol)
		key.base, l.offset = g.GlobalPlus(g.Type(symbol), variable, 0), l.offset+int64(offset)
	}
	for i := len(m.chains) - 1; i >= 0; i-- {
		if c := &m.chains[i]; c.conflicts(&key, l.offset) || len(c.links) == maxChainLength {
			m.close(i)
		}
	}
	i := slices.IndexFunc(m.chains, func(c chain) bool { return c.chainKey == key })
	if i < 0 {
		if len(m.chains) == maxChains {
			m.close(0)
		}
		i = len(m.chains)
		m.chains = slices.Grow(m.chains, 1)[:i+1]
		m.chains[i] = chain{key, m.chains[i].links[:0]}
	}
	m.chains[i].links = append(m.chains[i].links, l)
}

// conflicts reports whether the chain must be closed before an access.
func (c *chain) conflicts(access *chainKey, offset int64) bool {
	ours, theirs := c.mem.Space(), access.mem.Space()
	switch {
	case c.op == ir.OpLoad && access.op == ir.OpLoad, (c.mem | access.mem).Has(ir.MemInvariant):
		return false
	case ours != theirs:
		return ours == generic || theirs == generic || ours == cluster || theirs == cluster
	case c.op == ir.OpLoad || c.base != access.base: // a load yet to come might read what is stored
		return true
	}
	return slices.ContainsFunc(c.links, func(l link) bool {
		return l.offset < offset+int64(access.mem.Size()) && offset < l.offset+int64(c.mem.Size())
	})
}

// close cuts the i-th chain into groups, and keeps its memory for another.
func (m *merger) close(i int) {
	c := m.chains[i]
	last := len(m.chains) - 1
	copy(m.chains[i:], m.chains[i+1:])
	m.chains[last], m.chains = c, m.chains[:last]

	slices.SortFunc(c.links, func(a, b link) int { return cmp.Or(cmp.Compare(a.offset, b.offset), cmp.Compare(a.rank, b.rank)) })
	if len(c.links) < 2 {
		return
	}
	known := m.alignment(c.base, maxLookThrough/2)
	for links := c.links; len(links) > 1; {
		align := max(links[0].align, known.At(uint64(links[0].offset)))
		count := m.g.vectorLength(c.mem.Space(), c.mem.Size(), align, len(links), func(i int) bool {
			return links[i].offset == links[0].offset+int64(i*c.mem.Size())
		})
		if count > 1 && m.g.Control.Allow(mergeAccesses, &m.g.Func, links[0].access) {
			m.addGroup(links[:count], c.op)
		}
		links = links[count:]
	}
}

// alignment returns what is known of a term of an address, whatever its accesses say.
func (m *merger) alignment(v ir.Value, depth int) ir.Align {
	switch g, n := m.g, m.g.Node(v); {
	case n.Op == ir.OpGlobal:
		if symbol, offset := g.GlobalRef(v); symbol.Kind == ir.GlobalVariable {
			return g.alignmentOf(symbol).At(uint64(offset))
		}
	case n.Op == ir.OpSlot:
		return g.Code.Slots[n.Aux].Align
	case depth == 0:
	case n.Op == ir.OpAddrSpaceCast:
		return m.alignment(g.Arg(v, 0), depth-1)
	case n.Op == ir.OpAdd:
		return min(m.alignment(g.Arg(v, 0), depth-1), m.alignment(g.Arg(v, 1), depth-1))
	default:
		return ir.Align(min(analysis.KnownBits(&g.Func, v).TrailingZeros(), 32))
	}
	return 0
}

func (m *merger) addGroup(links []link, op ir.Op) {
	byRank := func(a, b link) int { return cmp.Compare(a.rank, b.rank) }
	leader := slices.MinFunc(links, byRank)
	if op == ir.OpStore {
		leader = slices.MaxFunc(links, byRank)
	}
	g := group{leader: leader.access, count: len(links), lead: leader.offset - links[0].offset}
	for i, l := range links {
		g.members[i], m.index[l.access] = l.access, uint32(len(m.groups)+1)
	}
	m.groups = append(m.groups, g)
}
