package layout

import (
	"slices"

	"github.com/gollc/gollc/internal/backend/mir"
)

const (
	// minTail is the fewest instructions, not counting a final jump, that are worth a jump to share.
	minTail = 2
	// maxForks bounds how often a group of tails is divided.
	maxForks = 8
	// maxMergeRounds bounds how many blocks long a shared tail can be.
	maxMergeRounds = 24
)

// mergeTails makes blocks that end in the same code, and go on to the same places, share it.
// That may give their predecessors the same places to go on to.
func (p *Placer) mergeTails() {
	fresh := mir.BlockID(0) // the first of the blocks that are new to this round
	for range maxMergeRounds {
		count := len(p.blocks)
		p.keys = p.keys[:0]
		for id := range count {
			if b := mir.BlockID(id); p.mayMerge(b, fresh) {
				p.keys = append(p.keys, hashed(p.hashEnd(b), b))
			}
		}
		p.mergeGroups(p.keys, 0, 0)
		if len(p.blocks) == count {
			return
		}
		p.forwardJumps()
		fresh = mir.BlockID(count)
	}
}

func (p *Placer) hashEnd(b mir.BlockID) uint64 {
	hash := mix(p.hashAt(b, 0), p.hashAt(b, 1))
	for _, e := range p.f.Blocks[b].Succs {
		hash = mix(hash, uint64(e.Block))
	}
	return hash
}

func (p *Placer) mayMerge(b, fresh mir.BlockID) bool {
	block := &p.f.Blocks[b]
	changed := fresh == 0 || slices.ContainsFunc(block.Succs, func(e mir.Edge) bool { return e.Block >= fresh })
	if !changed || p.blocks[b].preds == 0 || len(block.Succs) > 0 && p.blocks[block.Succs[0].Block].preds == 1 {
		return false
	}
	// The handlers of an interpreter are predicted better apart.
	return len(p.exits(b)) == len(block.Succs) && (!p.interprets || block.LoopDepth == 0)
}

func (p *Placer) length(b mir.BlockID) int { return int(p.f.Blocks[b].End - p.f.Blocks[b].Start) }

func (p *Placer) fromEnd(b mir.BlockID, i int) *mir.Instr {
	return &p.f.Instrs[int(p.f.Blocks[b].End)-1-i]
}

// hashed ranks a block by the better half of a hash.
func hashed(hash uint64, b mir.BlockID) mir.Key { return mir.Ranked(uint32(hash>>32), b) }

// mergeGroups merges the blocks of equal hash, which are known to agree in their last few instructions.
func (p *Placer) mergeGroups(keys []mir.Key, agreed, forks int) {
	slices.Sort(keys)
	for len(keys) > 1 {
		n := 1
		for n < len(keys) && keys[n].Rank() == keys[0].Rank() {
			n++
		}
		if n > 1 {
			p.mergeGroup(keys[:n], agreed, forks)
		}
		keys = keys[n:]
	}
}

func (p *Placer) mergeGroup(group []mir.Key, agreed, forks int) {
	f, first := p.f, group[0].Block()
	for _, key := range group {
		x, y := &f.Blocks[first], &f.Blocks[key.Block()]
		if x.Framed != y.Framed || !slices.EqualFunc(x.Succs, y.Succs, func(d, e mir.Edge) bool { return d.Block == e.Block }) {
			return
		}
	}
	for p.agreeAt(group, agreed) {
		agreed++
	}
	if p.worthSharing(group, agreed) {
		p.share(group, agreed)
		agreed = 1
	}
	longer := func(key mir.Key) bool { return p.length(key.Block()) > agreed }
	if forks == maxForks || agreed == 0 || !slices.ContainsFunc(group, longer) {
		return
	}
	for i, key := range group {
		b := key.Block()
		group[i] = hashed(p.hashAt(b, agreed), b)
	}
	p.mergeGroups(group, agreed, forks+1)
}

// agreeAt reports whether all blocks of a group have the same i-th instruction from the end.
func (p *Placer) agreeAt(group []mir.Key, i int) bool {
	for _, key := range group {
		if b := key.Block(); p.length(b) <= i || !p.same(p.fromEnd(b, i), p.fromEnd(group[0].Block(), i)) {
			return false
		}
	}
	return true
}

func (p *Placer) worthSharing(group []mir.Key, length int) bool {
	first := group[0].Block()
	saved, whole := length, 0
	if p.endsInJump(first) {
		saved--
	}
	for _, key := range group {
		if p.length(key.Block()) == length {
			whole++
		}
	}
	// Blocks that are the same throughout need no further jump.
	return saved >= minTail || saved > 0 && whole == len(group)
}

// share moves a group's common tail to a new block.
func (p *Placer) share(group []mir.Key, length int) {
	f, hottest := p.f, group[0].Block()
	var frequency float32
	for _, key := range group {
		b := key.Block()
		frequency += f.Blocks[b].Frequency
		if f.Blocks[b].Frequency > f.Blocks[hottest].Frequency {
			hottest = b
		}
	}
	tail := p.newBlock(hottest, f.Blocks[hottest].End-uint32(length), f.Blocks[hottest].End)
	f.Blocks[tail].Frequency = frequency
	for _, key := range group {
		block := &f.Blocks[key.Block()]
		f.MergeOrigins(f.Code(tail), f.Instrs[block.End-uint32(length):block.End])
		block.End -= uint32(length - 1)
		f.Instrs[block.End-1] = mir.Instr{Op: mir.Jump, Origin: f.Instrs[block.End-1].Origin}
		block.Succs = append(block.Succs[:0], mir.Edge{Block: tail, Probability: 1})
	}
}

// essence returns what is printed of an operand.
func essence(o mir.Operand) mir.Operand {
	if o.Kind == mir.KindReg {
		o.ID = 0
	}
	o.Role, o.Tie = o.Role&mir.Defined, 0
	return o
}

func (p *Placer) same(x, y *mir.Instr) bool {
	return x.Op == y.Op && x.Aux == y.Aux && x.Flags == y.Flags && x.Flags&mir.NoDuplicate == 0 && x.Op != mir.Receive &&
		slices.EqualFunc(p.f.Operands(x), p.f.Operands(y), func(a, b mir.Operand) bool { return essence(a) == essence(b) })
}

// hashAt hashes the i-th instruction from the end of b, or its absence.
func (p *Placer) hashAt(b mir.BlockID, i int) uint64 {
	if i >= p.length(b) {
		return 0
	}
	in := p.fromEnd(b, i)
	hash := mix(uint64(in.Op), in.Aux)
	for _, o := range p.f.Operands(in) {
		hash = mix(hash, uint64(o.Phys)+uint64(o.Imm)<<8)
		if o.Kind != mir.KindReg {
			hash += uint64(o.ID) << 32
		}
	}
	return hash
}

func mix(hash, x uint64) uint64 { return (hash>>29 ^ hash ^ x) * 0x9e3779b97f4a7c15 }
