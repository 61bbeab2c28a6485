package main

import (
	"runtime"
	"syscall"
)

// preferHugePages asks for huge pages under the heap's next so many bytes, which spares most page faults.
// The runtime maps memory afresh as the heap grows, and that would undo the advice. So the heap is made to
// grow first, by an object that is never touched and is then collected.
func preferHugePages(size int) {
	_ = syscall.Madvise(make([]byte, size), syscall.MADV_HUGEPAGE) // a kernel without them still works
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))                // other threads would only be started and waited for
	runtime.GC()
}
