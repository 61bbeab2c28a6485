package ir

import "slices"

// Cleared returns a side table of n zero entries, reusing the memory of an earlier one.
func Cleared[T any](table []T, n int) []T {
	table = slices.Grow(table[:0], n)[:n]
	clear(table)
	return table
}

// Extended returns a side table of at least n entries, of which the new ones are zero.
func Extended[T any](table []T, n int) []T {
	if n <= len(table) {
		return table
	}
	return append(WithRoom(table, n-len(table)), make([]T, n-len(table))...)
}

// WithRoom returns a pool that can take n more entries, doubling it if need be. On its own, append
// grows a long slice by a quarter at a time, and so allocates five times its final size.
func WithRoom[T any](pool []T, n int) []T {
	if n <= cap(pool)-len(pool) {
		return pool
	}
	return append(make([]T, 0, 2*len(pool)+n), pool...)
}

// WithRoomForBlocks is [WithRoom] for blocks, whose spare entries keep their lists of edges for later use.
// Each new one is given room for the usual two edges each way.
func WithRoomForBlocks[B, E any](pool []B, n int, give func(b *B, preds, succs []E)) []B {
	if n <= cap(pool)-len(pool) {
		return pool
	}
	grown := make([]B, max(len(pool)+n, cap(pool)+cap(pool)/2))
	fresh := grown[copy(grown, pool[:cap(pool)]):]
	edges := make([]E, 4*len(fresh))
	for i := range fresh {
		give(&fresh[i], edges[4*i:][:0:2], edges[4*i+2:][:0:2])
	}
	return grown[:len(pool)]
}

// entryOf returns a place in a side table that grows on demand.
func entryOf[T any, I ~uint32](table *[]T, i I) *T {
	*table = Extended(*table, int(i)+1)
	return &(*table)[i]
}
