package ir

import "iter"

// useIndex is a position in Func.args and Func.uses; 0 ends a list.
type useIndex uint32

// use links one argument position into the list of its value's uses.
type use struct {
	user       Value
	prev, next useIndex
}

// NumUses returns how many arguments refer to v. It is 0 for a leaf constant.
func (f *Func) NumUses(v Value) int { return int(f.nodes[v].numUses) }

// HasOneUse reports whether exactly one argument refers to v.
func (f *Func) HasOneUse(v Value) bool { return f.nodes[v].numUses == 1 }

// FirstUser returns one of v's users, or NoValue.
func (f *Func) FirstUser(v Value) Value { return f.uses[f.nodes[v].firstUse].user }

// Uses yields each user of v with the position of the argument, newest first. The loop's body
// may change that one argument.
func (f *Func) Uses(v Value) iter.Seq2[Value, int] {
	return func(yield func(Value, int) bool) {
		for i := f.nodes[v].firstUse; i != 0; {
			u := f.uses[i]
			if !yield(u.user, int(uint32(i)-f.nodes[u.user].args)) {
				return
			}
			i = u.next
		}
	}
}

// SetArg changes v's i-th argument.
func (f *Func) SetArg(v Value, i int, arg Value) {
	at := useIndex(f.nodes[v].args) + useIndex(i)
	f.unlinkUse(at)
	f.args[at] = arg
	f.linkUse(at)
}

// SetArgs replaces all of v's arguments. The new ones may be a slice of the old.
func (f *Func) SetArgs(v Value, args ...Value) {
	n := &f.nodes[v]
	for i := range n.numArgs {
		f.unlinkUse(useIndex(n.args + i))
	}
	if len(args) > int(n.numArgs) {
		f.giveArgs(v, args)
		return
	}
	n.numArgs = uint32(copy(f.args[n.args:], args))
	for i := range n.numArgs {
		f.linkUse(useIndex(n.args + i))
	}
}

// giveArgs gives v a new window of arguments. Any old ones must have been unlinked. Every node passes
// through here, so it does the work of linkUse itself, with the slices in registers.
func (f *Func) giveArgs(v Value, args []Value) {
	start, end := len(f.args), len(f.args)+len(args)
	if end > cap(f.args) || end > cap(f.uses) {
		f.growArgs(len(args))
	}
	f.args = f.args[:end]
	f.uses = f.uses[:end]
	nodes, uses, window := f.nodes, f.uses, f.args[start:][:len(args)]
	nodes[v].args, nodes[v].numArgs = uint32(start), uint32(len(args))
	for i, arg := range args {
		at, used := useIndex(start+i), &nodes[arg]
		window[i] = arg
		if arg == NoValue || used.Op.IsLeafConstant() {
			uses[at] = use{user: v}
			continue
		}
		uses[at] = use{user: v, next: used.firstUse}
		uses[used.firstUse].prev, used.firstUse = at, at
		used.numUses++
	}
}

func (f *Func) growArgs(n int) { f.args, f.uses = WithRoom(f.args, n), WithRoom(f.uses, n) }

// AppendArg adds a last argument to v in amortised constant time.
func (f *Func) AppendArg(v, arg Value) {
	n := &f.nodes[v]
	end := int(n.args + n.numArgs)
	if n.numArgs == 0 || end == len(f.args) || f.uses[end].user != v {
		// Move to a window with room to spare, which is marked as v's.
		old := f.Args(v)
		f.SetArgs(v)
		f.SetArgs(v, old...)
		if len(old) == 0 {
			n.args = uint32(len(f.args))
		}
		for range len(old) + 1 {
			f.args = append(f.args, NoValue)
			f.uses = append(f.uses, use{user: v})
		}
	}
	at := useIndex(n.args + n.numArgs)
	n.numArgs++
	f.args[at] = arg
	f.linkUse(at)
}

// RemoveArg deletes v's i-th argument by moving the last into its place.
func (f *Func) RemoveArg(v Value, i int) {
	n := &f.nodes[v]
	last := useIndex(n.args + n.numArgs - 1)
	f.SetArg(v, i, f.args[last])
	f.unlinkUse(last)
	n.numArgs--
}

// ReplaceUses makes every user of old use v instead.
func (f *Func) ReplaceUses(old, v Value) {
	if old == v {
		return
	}
	if f.HasRecords() {
		entryOf(&f.records.fates, v).successor = NoValue // so that successors form no cycle
		entryOf(&f.records.fates, old).successor = v
	}
	n := &f.nodes[old]
	for at := n.firstUse; at != 0; {
		next := f.uses[at].next
		f.args[at] = v
		f.linkUse(at)
		at = next
	}
	n.firstUse, n.numUses = 0, 0
}

// tracksUses reports whether v keeps a list of its uses. NoValue may stand in an argument list
// while a phi is being built.
func (f *Func) tracksUses(v Value) bool { return v != NoValue && !f.nodes[v].Op.IsLeafConstant() }

func (f *Func) linkUse(at useIndex) {
	if v := f.args[at]; f.tracksUses(v) {
		n := &f.nodes[v]
		f.uses[at].prev, f.uses[at].next = 0, n.firstUse
		f.uses[n.firstUse].prev, n.firstUse = at, at
		n.numUses++
	}
}

func (f *Func) unlinkUse(at useIndex) {
	v := f.args[at]
	if !f.tracksUses(v) {
		return
	}
	n, u := &f.nodes[v], f.uses[at]
	if u.prev == 0 {
		n.firstUse = u.next
	} else {
		f.uses[u.prev].next = u.next
	}
	f.uses[u.next].prev = u.prev
	n.numUses--
}
