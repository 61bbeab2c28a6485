package backend

// Options are the user's choices that bear on code generation.
type Options struct {
	OptLevel int    // 0 to 3
	CPU      string // for functions without a "target-cpu"
	Features string // as in -mattr: "+avx2,-fma"

	Static           bool   // -relocation-model=static; otherwise code is position-independent
	FramePointer     string // all, non-leaf or none, for functions without a "frame-pointer"
	FPContract       string // fast, on or off; "" is the target's default
	NoSignedZeros    bool
	FunctionSections bool
	DataSections     bool
	IntelSyntax      bool
	ShortPointers    bool // 32-bit shared, constant and local pointers on NVPTX
	Terse            bool // -asm-verbose=false
	Verify           bool // -verify-machineinstrs

	// Warn reports something that does not stop compilation, once for each message. It is safe for
	// concurrent use.
	Warn func(message string)
}
