package ir

import (
	"maps"
	"slices"
	"strings"
)

// An instruction's flags, facts and attributes hold where it stands, for its own users. These methods
// weaken them when that changes, and no pass does so by hand.

// CanMerge reports whether v and w do the same when they are given the same arguments, so that one
// could stand for both.
func (f *Func) CanMerge(v, w Value) bool {
	n, m := &f.nodes[v], &f.nodes[w]
	switch {
	case n.Op != m.Op || n.Type != m.Type || n.numArgs != m.numArgs:
		return false
	case n.Op.HasIndices():
		return slices.Equal(f.Indices(v), f.Indices(w))
	case n.Op == OpLoad || n.Op == OpStore:
		return n.Mem().essence() == m.Mem().essence()
	case n.Op.IsCall():
		return f.Call(v).canMerge(f.Call(w))
	}
	return n.Aux == m.Aux
}

const memHints = MemNonTemporal | MemInvariant

func (m Mem) essence() Mem { return m.WithAlign(0) &^ memHints }

func (c *Call) canMerge(d *Call) bool {
	sameSite := c.Site == d.Site || c.Site != nil && d.Site != nil && maps.Equal(c.Site.Strings, d.Site.Strings)
	return sameSite && c.Attr == d.Attr && c.Behavior == d.Behavior && c.Type == d.Type && c.Conv == d.Conv && c.Intrinsic == d.Intrinsic &&
		!c.Hints.Has(HintNoMerge) && !c.Has(AttrConvergent) && c.Tail != MustTail && d.Tail != MustTail && len(c.Bundles)+len(d.Bundles) == 0 &&
		passedAlike(c.Result, d.Result) && slices.EqualFunc(c.Args, d.Args, passedAlike)
}

// promised are the attributes of a parameter that may be left out.
const promised = AttrReturned | AttrNoAlias | AttrNoCapture | AttrNonNull | AttrNoUndef | AttrAlign | AttrReadNone | AttrReadOnly

func passedAlike(a, b ParamAttrs) bool {
	return a.Attr&^promised == b.Attr&^promised && a.Type == b.Type && a.StackAlign == b.StackAlign && (a.Type == Void || a.Align == b.Align)
}

// Merge prepares kept, which stays where it is, to serve the users of gone as well. gone computes or
// loads the same value. The caller replaces it.
func (f *Func) Merge(kept, gone Value) {
	n, m := &f.nodes[kept], &f.nodes[gone]
	n.Flags &= m.Flags
	if n.Op.IsCall() && m.Op.IsCall() {
		f.Call(kept).weaken(f.Call(gone))
	} else if f.HasFacts(kept) {
		facts, other := *f.Facts(kept), f.Facts(gone)
		if n.Type != m.Type {
			other = &noFacts
		}
		if !facts.NoUndef { // or else what it promises is so
			facts.Promise = facts.Promise.Or(other.Promise)
		}
		if facts.Speculated {
			facts.Aliasing = facts.Aliasing.Or(other.Aliasing)
		}
		f.SetFacts(kept, facts)
	}
	f.keepCommonNotes(kept, gone)
}

// Unite prepares kept to run in place of either itself or gone, which satisfy [Func.CanMerge], as
// when the two are hoisted or sunk out of the arms of a branch. The caller moves one and replaces the other.
func (f *Func) Unite(kept, gone Value) {
	n, m := &f.nodes[kept], &f.nodes[gone]
	n.Flags &= m.Flags
	n.Origin = f.UnitedOrigin(n.Origin, m.Origin)
	switch {
	case n.Op.IsCall():
		f.Call(kept).weaken(f.Call(gone))
	case n.Op == OpLoad || n.Op == OpStore:
		n.Aux = uint64((n.Mem().essence() | n.Mem()&m.Mem()&memHints).WithAlign(min(n.Mem().Align(), m.Mem().Align())))
	}
	if f.HasFacts(kept) {
		f.SetFacts(kept, f.Facts(kept).Or(f.Facts(gone)))
	}
	f.keepCommonNotes(kept, gone)
}

// Or returns what holds of an instruction that stands for two.
func (a *Facts) Or(b *Facts) Facts {
	both := Facts{Promise: a.Promise.Or(b.Promise), Aliasing: a.Aliasing.Or(b.Aliasing), Unpredictable: a.Unpredictable || b.Unpredictable}
	if a.Groups == b.Groups {
		both.Groups = a.Groups
	}
	return both
}

// UnitedOrigin returns the origin of an instruction that stands for two.
func (f *Func) UnitedOrigin(a, b Origin) Origin {
	if x, y := f.Sites[a], f.Sites[b]; x.Loc != y.Loc || x.InlinedAt != y.InlinedAt {
		return f.WithoutLine(a)
	}
	return a
}

// WithoutLine returns an origin in the same scope as another, for code that belongs to no one line.
func (f *Func) WithoutLine(origin Origin) Origin {
	site := f.Sites[origin]
	if site.Loc == 0 || site.NoLine {
		return origin
	}
	site.NoLine = true
	return f.NewSite(site)
}

// Speculate prepares v to run where it might not have. What would only make it poison stays.
func (f *Func) Speculate(v Value) {
	n := &f.nodes[v]
	n.Origin = f.WithoutLine(n.Origin)
	switch {
	case n.Op.IsCall():
		call := f.Call(v)
		call.Result.speculate()
		for i := range call.Args {
			call.Args[i].speculate()
		}
	case n.Op == OpLoad:
		n.Aux &^= uint64(MemInvariant)
	}
	if f.HasFacts(v) {
		facts := *f.Facts(v)
		facts.NoUndef, facts.Dereferenceable, facts.OrNull, facts.Groups = false, 0, false, 0
		facts.Speculated = facts.Aliasing != Aliasing{}
		f.SetFacts(v, facts)
	}
	delete(f.Notes.Instrs, v)
}

// IsSpeculatable reports whether v, which does not touch memory, may run where it would not have.
// Package alias answers for loads.
func (f *Func) IsSpeculatable(v Value) bool {
	switch op := f.Op(v); {
	case op.IsDivision():
		divisor, ok := f.ConstInt(f.Arg(v, 1))
		return ok && divisor != 0 && (divisor != -1 || op == OpUDiv || op == OpURem)
	case op == OpCall || op == OpIntrinsic:
		call := f.Call(v)
		return call.Hints.Has(HintSpeculatable) && call.Has(AttrReadNone) && !call.Has(AttrConvergent) && !f.HasEffect(v)
	default:
		return op.IsPure() && op != OpPhi && op != OpAlloca
	}
}

func (c *Call) weaken(other *Call) {
	if c.Tail == Tail || other.Tail == NoTail {
		c.Tail = other.Tail
	}
	c.Result.weaken(&other.Result)
	for i := range min(len(c.Args), len(other.Args)) {
		c.Args[i].weaken(&other.Args[i])
	}
}

func (a *ParamAttrs) weaken(b *ParamAttrs) {
	if *a == *b {
		return
	}
	both := a.Promise().Or(b.Promise())
	a.Attr &= b.Attr | ^promised
	a.Hints = a.Hints&b.Hints | (a.Hints|b.Hints)&HintOrNull
	a.Align, a.Range, a.Dereferenceable = both.Align, both.Range, both.Dereferenceable
	others := attributesIn(b.Text)
	a.omit(func(attribute string) bool { return !slices.Contains(others, attribute) })
}

func (a *ParamAttrs) speculate() {
	a.Attr &^= AttrNoUndef
	a.Dereferenceable = 0
	a.omit(func(attribute string) bool {
		return attribute == "noundef" || strings.HasPrefix(attribute, "dereferenceable")
	})
}

func (a *ParamAttrs) omit(unwanted func(attribute string) bool) {
	if a.Text != "" {
		a.Text = strings.Join(slices.DeleteFunc(attributesIn(a.Text), unwanted), " ")
	}
}

// attributesIn splits the text of a parameter's attributes.
func attributesIn(text string) (attributes []string) {
	start, depth, quoted := 0, 0, false
	for i, c := range text + " " {
		switch {
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '(':
			depth++
		case c == ')':
			depth--
		case c == ' ' && depth == 0 && i > start && text[start:i] != "align":
			attributes, start = append(attributes, text[start:i]), i+1
		}
	}
	return attributes
}

// keepCommonNotes leaves the printer only the hints that both instructions had.
func (f *Func) keepCommonNotes(kept, gone Value) {
	ours, theirs := f.Notes.Instrs[kept], f.Notes.Instrs[gone]
	if ours == nil {
		return
	}
	if theirs == nil {
		theirs = &InstrNotes{}
	}
	if !slices.Equal(ours.Attachments, theirs.Attachments) {
		ours.Attachments = nil
	}
	if ours.Call != nil && theirs.Call != nil {
		ours.Call.weaken(theirs.Call)
	} else {
		ours.Call = nil
	}
}
