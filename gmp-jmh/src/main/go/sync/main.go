// The Go side of io.gmp.bench.sync.
package main

import (
	"sync"

	"peers/peer"
)

func main() {
	peer.Serve(peer.Functions{
		"count": func(args []int) int64 { return count(args[0], args[1]) },
	})
}

// count returns a counter that each goroutine has incremented under one lock.
func count(goroutines, rounds int) (counter int64) {
	var mutex sync.Mutex
	var group sync.WaitGroup
	for range goroutines {
		group.Go(func() {
			for range rounds {
				mutex.Lock()
				counter++
				mutex.Unlock()
			}
		})
	}
	group.Wait()
	return counter
}
