package main

import (
	"runtime"
	"sync"
	"sync/atomic"
)

var (
	gate, finished sync.WaitGroup
	woken          atomic.Int64
)

// park returns once that many goroutines have reached the gate.
func park(size int) int64 {
	var arrived sync.WaitGroup
	arrived.Add(size)
	finished.Add(size)
	gate.Add(1)
	for range size {
		go func() {
			arrived.Done()
			gate.Wait()
			woken.Add(1)
			finished.Done()
		}()
	}
	arrived.Wait()
	return int64(size)
}

// wake opens the gate, and returns how many came through.
func wake() int64 {
	gate.Done()
	finished.Wait()
	return woken.Swap(0)
}

// memory returns the bytes of live heap and of stacks.
func memory() int64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc + stats.StackInuse)
}
