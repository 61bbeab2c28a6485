package ir

// Trace records which instruction each part of a printed function came from. A nil *Trace records nothing.
type Trace []Mark

// Mark says that the text from Offset up to the next mark stands for an instruction, or for none if
// Origin and Value are both 0.
type Mark struct {
	Offset int
	Origin Origin
	Value  Value // if the text is IR
}

// Add records a mark.
func (t *Trace) Add(offset int, origin Origin, v Value) {
	if t != nil {
		*t = append(*t, Mark{offset, origin, v})
	}
}
