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
	return append(table, make([]T, n-len(table))...)
}
