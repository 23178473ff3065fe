package main

import (
	"context"
	"log"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const (
	backends  = 10
	hangEvery = 500
	deadline  = 50 * time.Millisecond
)

// Of the last run, by request.
var replyTimes []time.Duration

// fanOut returns how many calls were late without having hung.
func fanOut(clients, requests int) int64 {
	replyTimes = make([]time.Duration, requests)
	var next, late atomic.Int64
	var group sync.WaitGroup
	for range clients {
		group.Go(func() {
			for request := int(next.Add(1) - 1); request < requests; request = int(next.Add(1) - 1) {
				began := time.Now()
				answers := handle(request)
				replyTimes[request] = time.Since(began)
				for i, got := range answers {
					verify(request*backends+i, got, &late)
				}
			}
		})
	}
	group.Wait()
	return late.Load()
}

func handle(request int) (answers [backends]int) {
	ctx, cancel := context.WithTimeout(context.Background(), deadline)
	defer cancel()
	var calls sync.WaitGroup
	for i := range backends {
		call := request*backends + i
		calls.Go(func() {
			select {
			case <-time.After(latency(call)):
				answers[i] = answer(call)
			case <-ctx.Done():
			}
		})
	}
	calls.Wait()
	return answers
}

func verify(call, got int, late *atomic.Int64) {
	switch {
	case got == 0 && !hangs(call):
		late.Add(1)
	case got != 0 && (hangs(call) || got != answer(call)):
		log.Fatalf("wrong answer %d to call %d", got, call)
	}
}

func hangs(call int) bool { return call%hangEvery == 0 }

func answer(call int) int { return call*31 + 1 }

func latency(call int) time.Duration {
	if hangs(call) {
		return time.Hour
	}
	return time.Millisecond
}

func replyP99(hung bool) int64 {
	var times []time.Duration
	for request, took := range replyTimes {
		if hangs(request*backends) == hung {
			times = append(times, took)
		}
	}
	slices.Sort(times)
	return int64(times[len(times)*99/100])
}
