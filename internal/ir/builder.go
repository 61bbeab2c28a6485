package ir

// Builder inserts new instructions at one place in a function.
type Builder struct {
	*Func
	At     Block
	Before Value // NoValue appends to the block
	Origin Origin
}

// BuilderBefore returns a builder that inserts before v and gives new instructions v's origin.
func (f *Func) BuilderBefore(v Value) Builder {
	n := f.Node(v)
	return Builder{f, n.Block, v, n.Origin}
}

// MoveToEnd makes the builder append to block.
func (b *Builder) MoveToEnd(block Block) { b.At, b.Before = block, NoValue }

// Emit inserts an instruction.
func (b *Builder) Emit(op Op, t Type, aux uint64, args ...Value) Value {
	v := b.NewNode(op, t, aux, args...)
	b.Node(v).Origin = b.Origin
	b.Insert(v, b.At, b.Before)
	return v
}

// Apply inserts an operation whose result has the type of its first argument.
func (b *Builder) Apply(op Op, args ...Value) Value { return b.Emit(op, b.Type(args[0]), 0, args...) }

// Cast inserts a cast, unless x already has type t.
func (b *Builder) Cast(op Op, x Value, t Type) Value {
	if b.Type(x) == t {
		return x
	}
	return b.Emit(op, t, 0, x)
}

// Resize truncates an integer to t, or extends it with ext.
func (b *Builder) Resize(ext Op, x Value, t Type) Value {
	if b.Type(x).Bits() > t.Bits() {
		ext = OpTrunc
	}
	return b.Cast(ext, x, t)
}

// Compare inserts an icmp or fcmp.
func (b *Builder) Compare(p Pred, x, y Value) Value {
	op := OpFCmp
	if p.IsInt() {
		op = OpICmp
	}
	return b.Emit(op, b.Type(x).WithElem(I1), uint64(p), x, y)
}

// Select inserts a select.
func (b *Builder) Select(condition, then, otherwise Value) Value {
	return b.Emit(OpSelect, b.Type(then), 0, condition, then, otherwise)
}

// PtrAdd inserts the address that lies offset bytes after base.
func (b *Builder) PtrAdd(base, offset Value) Value {
	return b.Emit(OpGEP, b.Type(base), uint64(I8), base, offset)
}

// Offset returns the address that lies a constant number of bytes after base, in the same object.
func (b *Builder) Offset(base Value, bytes int64) Value {
	if bytes == 0 {
		return base
	}
	v := b.PtrAdd(base, b.SignedConst(b.Module.IndexType(b.Type(base)), bytes))
	b.Node(v).Flags = InBounds | NSW
	return v
}

// Load inserts a plain load.
func (b *Builder) Load(t Type, address Value, align Align) Value {
	return b.Emit(OpLoad, t, uint64(Mem(0).WithAlign(align)), address)
}

// Store inserts a plain store.
func (b *Builder) Store(x, address Value, align Align) Value {
	return b.Emit(OpStore, Void, uint64(Mem(0).WithAlign(align)), x, address)
}

// Jump ends the block with a branch to target.
func (b *Builder) Jump(target Block) {
	b.Emit(OpBr, Void, 0)
	b.AddEdge(b.At, target)
}

// Branch ends the block with a conditional branch.
func (b *Builder) Branch(condition Value, then, otherwise Block) {
	b.Emit(OpCondBr, Void, 0, condition)
	b.AddEdge(b.At, then)
	b.AddEdge(b.At, otherwise)
}
