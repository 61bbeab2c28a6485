package edit

import (
	"slices"

	"github.com/gollc/gollc/internal/ir"
)

// families is the part of a [Copier] that keeps debug records right. Once code is copied, a record that names one
// of its values means whichever copy ran last. Records must not change the code, so they get no phis of
// their own: where copies meet and no instruction needed a phi, the variable is unknown.
type families struct {
	members  []member
	familyOf []ir.Value // by Value: the original that it is, or is a copy of
	latest   []memberID // by original
	mentions []mention
}

// memberID is 1 + a position in families.members; 0 ends a list.
type memberID uint32

// member says that a value stands for an original at the end of a block or, if it is a phi that joins others, at the start.
type member struct {
	original, value ir.Value
	block           ir.Block
	joins           bool
	next            memberID
}

type mention struct {
	record   *ir.Record
	block    ir.Block
	original ir.Value
}

func (r *families) addMember(m member) {
	m.next = r.latest[m.original]
	r.members = append(r.members, m)
	r.latest[m.original] = memberID(len(r.members))
}

// noteFamilies records the copy of every value of the region.
func (c *Copier) noteFamilies() {
	f := c.to
	c.familyOf, c.latest = ir.Extended(c.familyOf, f.NumValues()), ir.Extended(c.latest, f.NumValues())
	for _, m := range c.members { // a constant that stands for a value is in no block, but its block may be copied
		if int(m.block) < len(c.blocks) && c.blocks[m.block].inRegion && c.Block(m.block) != ir.NoBlock && f.IsConstant(m.value) {
			c.addMember(member{original: m.original, value: m.value, block: c.Block(m.block)})
		}
	}
	for _, b := range c.queue {
		for v := range f.Instrs(b) {
			if f.Type(v) == ir.Void {
				continue
			}
			if c.familyOf[v] == ir.NoValue {
				c.familyOf[v] = v
				c.addMember(member{original: v, value: v, block: b})
			}
			copied := c.Value(v)
			c.addMember(member{original: c.familyOf[v], value: copied, block: c.Block(b)})
			if f.Node(copied).Block == c.Block(b) {
				c.familyOf[copied] = c.familyOf[v]
			}
		}
	}
}

// notePhis records the phis that were just made for an original.
func (c *Copier) notePhis(f *ir.Func, v ir.Value) {
	if int(v) < len(c.familyOf) && c.familyOf[v] == v {
		for _, phi := range c.ssa.Phis {
			c.addMember(member{original: v, value: phi, block: f.Node(phi).Block, joins: true})
		}
	}
}

// repairRecords gives each record the copies that reach it.
func (c *Copier) repairRecords(f *ir.Func) {
	c.mentions = c.mentions[:0]
	for _, b := range c.dom.RPO {
		for v := range f.Instrs(b) {
			for r := range f.Records(v) {
				for _, x := range r.Values {
					c.findMentions(f, mention{record: r, block: b}, x, maxMentionDepth)
				}
			}
		}
	}
	slices.SortStableFunc(c.mentions, func(a, b mention) int { return int(a.original) - int(b.original) })
	for i, m := range c.mentions {
		if i == 0 || m.original != c.mentions[i-1].original {
			c.placeFamily(f, m.original)
		}
		repaired := f.ImportRecord(f, *m.record, func(x ir.Value) ir.Value {
			if c.isAbroad(f, x, m.block) && c.familyOf[x] == m.original {
				return c.ssa.Reaching(m.block)
			}
			return x
		})
		m.record.Values = m.record.Values[:copy(m.record.Values, repaired.Values)]
	}
	for _, m := range c.members {
		c.latest[m.original] = 0
		if int(m.value) < len(c.familyOf) {
			c.familyOf[m.value] = ir.NoValue
		}
	}
	c.members = c.members[:0]
}

// maxMentionDepth bounds the erased nodes that a record is followed through. ImportRecord follows no more.
const maxMentionDepth = 5

// isAbroad reports whether x has copies, and is defined outside a block.
func (r *families) isAbroad(f *ir.Func, x ir.Value, b ir.Block) bool {
	return int(x) < len(r.familyOf) && r.familyOf[x] != ir.NoValue && f.Node(x).Block != b
}

func (r *families) findMentions(f *ir.Func, m mention, x ir.Value, depth int) {
	switch x = f.Resolve(x); {
	case x == ir.NoValue:
	case f.Op(x) == ir.OpInvalid && depth == 0:
		m.record.Values = nil
	case f.Op(x) == ir.OpInvalid:
		_, args := f.Former(x)
		for _, arg := range args {
			r.findMentions(f, m, arg, depth-1)
		}
	case r.isAbroad(f, x, m.block):
		m.original = r.familyOf[x]
		r.mentions = append(r.mentions, m)
	}
}

func (c *Copier) placeFamily(f *ir.Func, original ir.Value) {
	c.ssa.Begin(f.Type(original))
	for id := c.latest[original]; id != 0; id = c.members[id-1].next {
		if m := &c.members[id-1]; m.joins {
			c.ssa.site(m.block).phi, c.ssa.site(m.block).joins = m.value, true
		} else {
			c.ssa.Define(m.block, m.value)
		}
	}
	c.ssa.Place(f.Entry(), NoLimit)
}

// Reaching is like [SSA.AtStart], but makes no phi: it returns NoValue instead.
func (s *SSA) Reaching(b ir.Block) ir.Value {
	if state := &s.blocks[b]; state.variable == s.variable && state.joins {
		return state.phi
	}
	if b = s.nearestSite(s.dom.Idom(b)); b == ir.NoBlock {
		return ir.NoValue
	}
	if v := s.blocks[b].atEnd; v != ir.NoValue {
		return v
	}
	return s.blocks[b].phi
}
