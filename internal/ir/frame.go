package ir

// FrameNeeds is what a legalised function asks of its stack frame and of the unwinder. It goes with
// the function from the DAG into machine code.
type FrameNeeds struct {
	// Slots are the stack objects that OpSlot refers to.
	Slots []StackObject
	// Protected says that the function's attributes and objects call for a stack protector.
	Protected bool
	// Pads describes the landing pads that invokes refer to.
	Pads []LandingPad
	// TypeInfos lists the types that Pads mention. Selector value n stands for TypeInfos[n-1], and a
	// nil entry catches everything.
	TypeInfos []*Global
}

// StackObject is a local variable that stayed in memory.
type StackObject struct {
	Size  uint64
	Align Align
	Array bool // an overflow could start here, so it belongs next to the stack protector
}

// LandingPad lists what a landingpad handles, in order.
type LandingPad struct {
	Cleanup bool
	Clauses []Clause
}

// Clause is a catch of one type, or a filter of any number. Types are selector values.
type Clause struct {
	Filter bool
	Types  []int
}
