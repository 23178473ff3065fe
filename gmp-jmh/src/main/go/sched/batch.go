package main

import "sync"

var results []int64

// batch runs the tasks of Batch.java, a goroutine each, and returns the sum of their results.
func batch(size, steps int) (sum int64) {
	if len(results) != size {
		results = make([]int64, size)
	}
	var group sync.WaitGroup
	group.Add(size)
	finish := func(i, seed int) {
		x := uint64(seed)
		for range steps {
			x ^= x << 13
			x ^= x >> 7
			x ^= x << 17
		}
		results[i] = int64(x)
		group.Done()
	}
	for i := range size {
		switch i & 3 {
		case 0:
			go finish(i, i+1)
		case 1:
			go finish(i, i*3)
		case 2:
			go finish(i, i^0x55)
		default:
			go finish(i, i*i)
		}
	}
	group.Wait()
	for i, result := range results {
		sum += result
		results[i] = 0
	}
	return sum
}
