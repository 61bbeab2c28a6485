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
