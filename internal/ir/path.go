package ir

// IndicesAt is like [Func.Indices] for a node that is yet to be made.
func (f *Func) IndicesAt(aux uint64) []int32 { return inWindow(f.indices, aux) }

// Descend returns the type of the member of a struct or array that a path of indices names.
func (ts *Types) Descend(t Type, path []int32) (member Type, ok bool) {
	for _, index := range path {
		if !t.IsComposite() {
			return Void, false
		}
		c := ts.Get(t)
		if c.Form > FormArray || uint64(index) >= c.Count() {
			return Void, false
		}
		t = c.Member(uint64(index))
	}
	return t, len(path) > 0
}
