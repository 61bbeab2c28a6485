package smt

import (
	"fmt"
	"slices"
)

// maxExpanded bounds the single bits that ForAll spells out both values of.
const maxExpanded = 6

// ForAll returns the formula that t holds for all values of the variables.
func (t *Term) ForAll(variables []*Term) *Term {
	var rest []*Term
	used, expanded := t.Terms(), 0
	for _, v := range variables {
		switch {
		case !slices.Contains(used, v):
		case v.Width == 1 && expanded < maxExpanded:
			t = t.Substitute(v, v.Number(0)).And(t.Substitute(v, v.Number(1)))
			expanded++
		default:
			rest = append(rest, v)
		}
	}
	if len(rest) > 0 {
		t = t.builder.Apply(Bool, "forall", t)
		t.bound = rest
	}
	return t
}

// Substitute returns t with one term in place of another.
func (t *Term) Substitute(old, replacement *Term) *Term {
	return t.Rewritten(func(u *Term) *Term {
		if u == old {
			return replacement
		}
		return u
	})
}

// Rewritten returns t with each of its terms, from the leaves up, replaced by what change makes of it.
func (t *Term) Rewritten(change func(*Term) *Term) *Term {
	changed := map[*Term]*Term{}
	for _, u := range t.Terms() {
		args := slices.Clone(u.Args)
		for i, arg := range args {
			args[i] = changed[arg]
		}
		changed[u] = change(u.on(args))
	}
	return changed[t]
}

// on applies t's operator to other arguments.
func (t *Term) on(args []*Term) *Term {
	var low, high int
	if slices.Equal(args, t.Args) {
		return t
	} else if n, _ := fmt.Sscanf(t.Op, "(_ extract %d %d)", &high, &low); n == 2 {
		return args[0].Field(low, t.Width)
	}
	switch t.Op {
	case "not":
		return args[0].Not()
	case "and":
		return args[0].And(args[1])
	case "ite":
		return args[0].Choose(args[1], args[2])
	case "=":
		return args[0].Equals(args[1])
	case "bvult", "bvslt":
		return args[0].Less(args[1], t.Op == "bvslt")
	case "concat":
		return args[0].Above(args[1])
	}
	if folds[t.Op] != nil {
		return args[0].With(t.Op, args[1])
	}
	u := t.builder.Apply(t.Sort, t.Op, args...)
	u.declared, u.bound = t.declared, t.bound
	return u
}

// Terms lists the distinct terms of t, arguments first.
func (t *Term) Terms() (all []*Term) {
	seen := map[*Term]bool{}
	var visit func(*Term)
	visit = func(u *Term) {
		if !seen[u] {
			seen[u] = true
			for _, arg := range u.Args {
				visit(arg)
			}
			all = append(all, u)
		}
	}
	visit(t)
	return all
}

// IsVariable reports whether t is an unknown without arguments.
func (t *Term) IsVariable() bool { return t.declared && len(t.Args) == 0 }
