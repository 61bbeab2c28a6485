package main

import (
	"runtime"
	"runtime/debug"
	"sync"
)

var heapPrepared sync.Once

// prepareHeap sets the runtime up for inputs of a size. Workers reuse their memory, so collecting a small
// heap would free little: the first collection waits until it is about 32 MB, and then the usual pace returns.
func prepareHeap(inputSize int, optimizes bool) {
	const (
		firstGrowth = 800      // percent of the runtime's 4 MB
		smallInput  = 48 << 10 // which touches too few pages for huge ones to pay
	)
	usual := debug.SetGCPercent(-1)
	// Huge pages cost a tenth more memory. They save a tenth of the time at -O0, but half as much otherwise.
	if inputSize > smallInput && !optimizes {
		preferHugePages(32 * min(1<<20+inputSize, 8<<20))
	}
	debug.SetGCPercent(firstGrowth)
	runtime.AddCleanup(new(*int), func(percent int) { debug.SetGCPercent(percent) }, usual)
}
