package ir

import (
	"maps"
	"slices"
)

// ImportAux returns the Aux for a copy in f of an instruction of from, which may be f. If the two
// together name more than [MaxScopes] synchronisation scopes, it must not be an atomic one.
func (f *Func) ImportAux(from *Func, v Value) uint64 {
	switch n := from.Node(v); {
	case n.Op.IsCall():
		call := *from.Call(v)
		call.Args = append(f.NewParamAttrs(len(call.Args))[:0], call.Args...)
		return f.AddCall(call)
	case from == f:
	case n.Op.HasIndices():
		return f.AddIndices(from.Indices(v))
	case n.Op >= OpLoad && n.Op <= OpFence && n.Mem().Scope() != 0:
		name := from.ScopeName(n.Mem().Scope())
		if !slices.Contains(f.Scopes, name) {
			f.Scopes = append(f.Scopes, name)
		}
		return uint64(n.Mem().WithScope(Scope(1 + slices.Index(f.Scopes, name))))
	}
	return from.Node(v).Aux
}

// Assign makes f a copy of another function that shares no memory with it but its notes.
func (f *Func) Assign(from *Func) {
	f.Module, f.Global, f.Notes, f.seen = from.Module, from.Global, from.Notes, from.seen
	assign(&f.Params, from.Params)
	assign(&f.Order, from.Order)
	assign(&f.Sites, from.Sites)
	assign(&f.Scopes, from.Scopes)
	assign(&f.nodes, from.nodes)
	assign(&f.args, from.args)
	assign(&f.uses, from.uses)
	assign(&f.names, from.names)
	assign(&f.constants.slots, from.constants.slots)
	f.constants.count, f.constants.expressions = from.constants.count, maps.Clone(from.constants.expressions)
	assign(&f.words, from.words)
	assign(&f.indices, from.indices)
	assign(&f.texts, from.texts)
	assign(&f.asms, from.asms)
	assign(&f.facts.entries, from.facts.entries)
	assign(&f.facts.of, from.facts.of)
	assign(&f.facts.starts, from.facts.starts)
	f.assignBlocks(from)

	assign(&f.calls, from.calls)
	f.paramAttrs = slices.Grow(f.paramAttrs[:0], len(from.paramAttrs))
	for i := range f.calls {
		f.calls[i].Args = appendWindow(&f.paramAttrs, f.calls[i].Args)
	}

	t := &f.records
	assign(&t.entries, from.records.entries)
	assign(&t.before, from.records.before)
	assign(&t.atEnd, from.records.atEnd)
	assign(&t.fates, from.records.fates)
	t.values = slices.Grow(t.values[:0], len(from.records.values))
	for i := range t.entries {
		t.entries[i].Values = appendWindow(&t.values, t.entries[i].Values)
	}
}

func assign[T any](to *[]T, from []T) { *to = append((*to)[:0], from...) }

// appendWindow copies items to the end of a pool, and returns them there.
func appendWindow[T any](pool *[]T, items []T) []T {
	start := len(*pool)
	*pool = append(*pool, items...)
	return (*pool)[start:len(*pool):len(*pool)]
}

func (f *Func) assignBlocks(from *Func) {
	if f.blocks != nil { // a workspace, whose blocks have memory to reuse
		f.blocks = f.blocks[:0]
		for _, source := range from.blocks {
			block := &f.blocks[f.NewBlock()]
			source.Preds, source.Succs = append(block.Preds, source.Preds...), append(block.Succs, source.Succs...)
			*block = source
		}
		return
	}
	f.blocks = slices.Clone(from.blocks)
	count := 0
	for i := range f.blocks {
		count += 2 * len(f.blocks[i].Succs)
	}
	edges := make([]Edge, 0, count)
	for i := range f.blocks {
		block := &f.blocks[i]
		block.Preds, block.Succs = appendWindow(&edges, block.Preds), appendWindow(&edges, block.Succs)
	}
}

// Compactor makes copies of functions that hold nothing erased or unused. Its zero value is ready.
type Compactor struct {
	copy    Func
	from    *Func
	values  []Value      // by from's Value
	blocks  []Block      // by from's Block
	origins []Origin     // by from's Origin
	facts   []factsIndex // by from's factsIndex
	args    []Value
}

// Compact returns a copy of from, which is good until the next call. Its instructions are numbered in
// order, so it does not depend on how from came to be as it is.
func (c *Compactor) Compact(from *Func) *Func {
	f := &c.copy
	f.Reset(from.Module, from.Global)
	f.Sites[0] = from.Sites[0]
	c.from, c.values, c.blocks = from, Cleared(c.values, from.NumValues()), Cleared(c.blocks, from.NumBlocks())
	c.origins, c.facts = Cleared(c.origins, len(from.Sites)), Cleared(c.facts, len(from.facts.entries)+1)
	for _, b := range from.Order {
		c.blocks[b] = f.AppendBlock()
	}
	for _, param := range from.Params {
		c.values[param] = f.NewParam(from.Type(param))
		f.SetName(c.values[param], from.Name(param))
	}
	for _, b := range from.Order {
		c.placeBlock(b)
	}
	for _, b := range from.Order {
		for v := from.blocks[b].First; v != NoValue; v = from.nodes[v].next {
			c.defineInstr(v)
		}
	}
	for _, start := range from.facts.starts {
		f.NewInstance(c.values[start])
	}
	if from.HasRecords() {
		c.copyRecords()
	}
	return f
}

func (c *Compactor) placeBlock(b Block) {
	f, source := &c.copy, &c.from.blocks[b]
	block := &f.blocks[c.blocks[b]]
	block.Name, block.Taken = source.Name, source.Taken
	block.Preds, block.Succs = append(block.Preds, source.Preds...), append(block.Succs, source.Succs...)
	for _, edges := range [...][]Edge{block.Preds, block.Succs} {
		for i := range edges {
			edges[i].Block = c.blocks[edges[i].Block]
		}
	}
	for v := source.First; v != NoValue; v = c.from.nodes[v].next {
		c.values[v] = f.Reserve(c.from.Type(v))
		f.link(c.values[v], c.blocks[b], NoValue)
	}
}

func (c *Compactor) defineInstr(v Value) {
	f, from, copied := &c.copy, c.from, c.values[v]
	c.args = c.args[:0]
	for _, arg := range from.Args(v) {
		c.args = append(c.args, c.valueOf(arg))
	}
	n := &from.nodes[v]
	f.Define(copied, n.Op, f.ImportAux(from, v), c.args...)
	f.nodes[copied].Flags, f.nodes[copied].Origin = n.Flags, c.originOf(n.Origin)
	if i := from.facts.index(v); i != 0 {
		if c.facts[i] == 0 {
			f.facts.entries = append(f.facts.entries, from.facts.entries[i-1])
			c.facts[i] = factsIndex(len(f.facts.entries))
		}
		*entryOf(&f.facts.of, copied) = c.facts[i]
	}
	if len(from.names) > 0 {
		f.SetName(copied, from.Name(v))
	}
	if from.Notes.Instrs != nil && from.Notes.Instrs[v] != nil {
		*f.NotesOn(copied) = *from.Notes.Instrs[v]
	}
}

func (c *Compactor) valueOf(v Value) Value {
	if c.values[v] == NoValue && c.from.IsConstant(v) {
		c.values[v] = c.copy.Import(c.from, v)
	}
	return c.values[v]
}

func (c *Compactor) originOf(origin Origin) Origin {
	f, first := &c.copy, len(c.copy.Sites)
	for at := origin; at != 0 && c.origins[at] == 0; at = c.from.Sites[at].InlinedAt {
		c.origins[at] = f.NewSite(c.from.Sites[at])
	}
	for i := first; i < len(f.Sites); i++ {
		f.Sites[i].InlinedAt = c.origins[f.Sites[i].InlinedAt]
	}
	return c.origins[origin]
}

func (c *Compactor) copyRecords() {
	f, valueOf := &c.copy, c.valueOf
	for _, b := range c.from.Order {
		for v := range c.from.Instrs(b) {
			for record := range c.from.Records(v) {
				r := f.ImportRecord(c.from, *record, valueOf)
				r.Origin = c.originOf(r.Origin)
				f.AddRecord(r, c.blocks[b], c.values[v])
			}
		}
	}
}
