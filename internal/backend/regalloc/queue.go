package regalloc

import (
	"math"

	"github.com/gollc/gollc/internal/backend/mir"
)

// enqueue adds a bundle to a binary heap with the greatest key on top. container/heap would allocate for each.
func (a *Allocator) enqueue(id bundleID) {
	key := mir.Ranked(math.Float32bits(a.bundles[id].weight), id)
	a.queue = append(a.queue, key)
	i := len(a.queue) - 1
	for ; i > 0 && a.queue[(i-1)/2] < key; i = (i - 1) / 2 {
		a.queue[i] = a.queue[(i-1)/2]
	}
	a.queue[i] = key
}

// dequeue returns the heaviest bundle that waits.
func (a *Allocator) dequeue() bundleID {
	heap, n := a.queue, len(a.queue)-1
	top, key := heap[0], heap[n]
	i := 0
	for child := 1; child < n; i, child = child, 2*child+1 {
		if child+1 < n && heap[child+1] > heap[child] {
			child++
		}
		if heap[child] < key {
			break
		}
		heap[i] = heap[child]
	}
	heap[i], a.queue = key, heap[:n]
	return bundleID(top.Index())
}
