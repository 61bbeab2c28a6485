package mir

import "math"

// Key is an index with a rank to sort it by. As one integer, it sorts without a function to compare.
// Equal ranks keep the order of their indices.
type Key uint64

// Ranked returns a key that puts low ranks first.
func Ranked[Rank, Index ~uint32](rank Rank, index Index) Key { return Key(rank)<<32 | Key(index) }

// HeaviestFirst returns a key that puts great weights first. The weight is not negative.
func HeaviestFirst[Index ~uint32](weight float32, index Index) Key {
	return Ranked(^math.Float32bits(weight), index)
}

// Rank returns what [Ranked] was given.
func (k Key) Rank() uint32 { return uint32(k >> 32) }

// Weight returns what [HeaviestFirst] was given.
func (k Key) Weight() float32 { return math.Float32frombits(^k.Rank()) }

// Index returns what the key stands for.
func (k Key) Index() uint32 { return uint32(k) }

// Block returns an index that is a block's.
func (k Key) Block() BlockID { return BlockID(k) }
