package regalloc

import (
	"flag"
	"testing"
)

var seeds = flag.Uint64("seeds", 3000, "how many random functions to allocate")

func TestRandomFunctions(t *testing.T) {
	var a Allocator
	for seed := range *seeds {
		f := randomFunc(seed)
		func() {
			defer func() {
				if r := recover(); r != nil {
					t.Logf("seed %d:\n%s\nbecame\n%s", seed, randomFunc(seed).Dump(nil, &testMachine, false), f.Dump(nil, &testMachine, true))
					panic(r)
				}
			}()
			a.Run(f, &testMachine, seed%5 != 0, true)
		}()
	}
}
