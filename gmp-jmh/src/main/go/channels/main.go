// The Go side of io.gmp.bench.chan.
package main

import (
	"sync"
	"time"

	"peers/peer"
)

func main() {
	peer.Serve(peer.Functions{
		"pingPong": func(args []int) int64 { return ring(2, args[0]) },
		"ring":     func(args []int) int64 { return ring(args[0], args[1]) },
		"buffered": func(args []int) int64 { return buffered(args[0], args[1], args[2]) },
		"skynet":   func(args []int) int64 { return skynet(0, args[0], args[1]) },
		"fanIn2":   func(args []int) int64 { return fanIn2(args[0], args[1]) },
		"fanIn8":   func(args []int) int64 { return fanIn8(args[0], args[1]) },
		"sleepers": func(args []int) int64 { return sleepers(args[0], args[1]) },
		"afterFuncTimers": func(args []int) int64 {
			return timers(args[0], func() *time.Timer { return time.AfterFunc(time.Minute, func() {}) })
		},
		"channelTimers": func(args []int) int64 {
			return timers(args[0], func() *time.Timer { return time.NewTimer(time.Minute) })
		},
	})
}

func ring(tasks, laps int) (sum int64) {
	first := make(chan int64)
	last := first
	for range tasks - 1 {
		in, out := last, make(chan int64)
		go func() {
			for range laps {
				out <- <-in
			}
		}()
		last = out
	}
	for range laps {
		first <- 1
		sum += <-last
	}
	return sum
}

func produce(out chan<- int64, count int) {
	for range count {
		out <- 1
	}
}

func sumOf(in <-chan int64, count int) (sum int64) {
	for range count {
		sum += <-in
	}
	return sum
}

func buffered(capacity, pairs, each int) int64 {
	shared, sums := make(chan int64, capacity), make(chan int64, pairs)
	for range pairs {
		go produce(shared, each)
		go func() { sums <- sumOf(shared, each) }()
	}
	return sumOf(sums, pairs)
}

func skynet(first, leaves, capacity int) int64 {
	if leaves == 1 {
		return int64(first)
	}
	results, share := make(chan int64, capacity), leaves/10
	for child := range 10 {
		go func() { results <- skynet(first+child*share, share, capacity) }()
	}
	return sumOf(results, 10)
}

func producers(count, capacity, elements int) []chan int64 {
	channels := make([]chan int64, count)
	for i := range channels {
		channels[i] = make(chan int64, capacity)
		go produce(channels[i], elements/count)
	}
	return channels
}

func fanIn2(capacity, elements int) (sum int64) {
	c := producers(2, capacity, elements)
	for range elements {
		var v int64
		select {
		case v = <-c[0]:
		case v = <-c[1]:
		}
		sum += v
	}
	return sum
}

func fanIn8(capacity, elements int) (sum int64) {
	c := producers(8, capacity, elements)
	for range elements {
		var v int64
		select {
		case v = <-c[0]:
		case v = <-c[1]:
		case v = <-c[2]:
		case v = <-c[3]:
		case v = <-c[4]:
		case v = <-c[5]:
		case v = <-c[6]:
		case v = <-c[7]:
		}
		sum += v
	}
	return sum
}

func sleepers(tasks, millis int) (woken int64) {
	var asleep sync.WaitGroup
	asleep.Add(tasks)
	sleeper := func() {
		time.Sleep(time.Duration(millis) * time.Millisecond)
		asleep.Done()
	}
	for range tasks {
		go sleeper()
	}
	asleep.Wait()
	return int64(tasks)
}

func timers(count int, start func() *time.Timer) (stopped int64) {
	for range count {
		if start().Stop() {
			stopped++
		}
	}
	return stopped
}
