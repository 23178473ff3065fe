// The Go side of io.gmp.bench.sched.
package main

import (
	"runtime"
	"sync"

	"peers/peer"
)

func main() {
	peer.Serve(peer.Functions{
		"batch":   func(args []int) int64 { return batch(args[0], args[1]) },
		"park":    func(args []int) int64 { return park(args[0]) },
		"wake":    func([]int) int64 { return wake() },
		"memory":  func([]int) int64 { return memory() },
		"tree":    func(args []int) int64 { return tree(args[0], args[1]) },
		"gosched": func(args []int) int64 { return gosched(args[0], args[1]) },
	})
}

// tree returns the number of nodes, each of which is a goroutine that waits for its children.
func tree(depth, fanOut int) int64 {
	if depth == 0 {
		return 1
	}
	return 1 + sumOfGoroutines(fanOut, func() int64 { return tree(depth-1, fanOut) })
}

// gosched returns the number of yields made.
func gosched(goroutines, yields int) int64 {
	return sumOfGoroutines(goroutines, func() (made int64) {
		for range yields {
			runtime.Gosched()
			made++
		}
		return made
	})
}

func sumOfGoroutines(count int, body func() int64) (sum int64) {
	results := make([]int64, count)
	var group sync.WaitGroup
	group.Add(count)
	for i := range count {
		go func() {
			results[i] = body()
			group.Done()
		}()
	}
	group.Wait()
	for _, result := range results {
		sum += result
	}
	return sum
}
