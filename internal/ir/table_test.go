package ir

import (
	"slices"
	"testing"
)

func TestWithRoomDoubles(t *testing.T) {
	const doublings = 17
	var pool []Value
	moves := 0
	for v := range Value(1<<doublings - 1) {
		before := cap(pool)
		if pool = append(WithRoom(pool, 1), v); cap(pool) != before {
			moves++
		}
	}
	if moves > doublings || !slices.IsSorted(pool) {
		t.Errorf("the pool moved %d times; its order was kept: %t", moves, slices.IsSorted(pool))
	}
}
