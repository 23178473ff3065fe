//go:build unix

// The Go side of io.gmp.bench.preempt: "preempt hogs|blocked COUNT MILLIS" prints lines of numbers.
package main

import (
	"fmt"
	"log"
	"os"
	"runtime/pprof"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

const (
	batchSize = 1000
	rounds    = 5
	patience  = 3
)

func main() {
	commands := map[string]func(int, time.Duration){"hogs": hogs, "blocked": blocked}
	commands[os.Args[1]](number(os.Args[2]), time.Duration(number(os.Args[3]))*time.Millisecond)
}

// hogs prints each sleep's lateness, each loop's laps, and the number of threads.
func hogs(loops int, duration time.Duration) {
	var stop, counts atomic.Bool
	var group sync.WaitGroup
	var lateness []int64
	group.Go(func() {
		for !stop.Load() {
			due := time.Now().Add(time.Millisecond)
			time.Sleep(time.Millisecond)
			if counts.Load() {
				lateness = append(lateness, int64(time.Since(due)))
			}
		}
	})
	time.Sleep(100 * time.Millisecond)
	counts.Store(true)
	laps := make([]int64, loops)
	end := time.After(duration)
	for i := range laps {
		group.Go(func() { laps[i] = endlessLoop(&stop) })
	}
	<-end
	stop.Store(true)
	group.Wait()
	printLine(lateness...)
	printLine(laps...)
	printLine(int64(pprof.Lookup("threadcreate").Count()))
}

func endlessLoop(stop *atomic.Bool) (laps int64) {
	for x := uint64(1); x != 0 && !stop.Load(); laps++ {
		x ^= x << 13
		x ^= x >> 7
		x ^= x << 17
	}
	return laps
}

// blocked prints, for each round, the tasks a second without and with blocked readers, how many
// readers got to run, and how long that took.
func blocked(readers int, window time.Duration) {
	tasksPerSecond(time.Second)
	for range rounds {
		free := tasksPerSecond(window)

		var pipe [2]int
		must(syscall.Pipe(pipe[:]))
		var reading atomic.Int64
		var done sync.WaitGroup
		allReading := make(chan struct{})
		start := time.Now()
		for range readers {
			done.Go(func() {
				if reading.Add(1) == int64(readers) {
					close(allReading)
				}
				_, err := syscall.Read(pipe[0], make([]byte, 1))
				must(err)
			})
		}
		select {
		case <-allReading:
		case <-time.After(patience * window):
		}
		timeToBlock := time.Since(start)
		printLine(free, tasksPerSecond(window), reading.Load(), int64(timeToBlock))
		must(syscall.Close(pipe[1]))
		done.Wait()
		must(syscall.Close(pipe[0]))
	}
}

func tasksPerSecond(window time.Duration) int64 {
	var finished atomic.Int64
	var stop atomic.Bool
	start := time.Now()
	go spawnBatches(&finished, &stop)
	time.Sleep(window)
	stop.Store(true)
	return int64(float64(finished.Load()) / time.Since(start).Seconds())
}

func spawnBatches(finished *atomic.Int64, stop *atomic.Bool) {
	for !stop.Load() {
		var batch sync.WaitGroup
		batch.Add(batchSize)
		for range batchSize {
			go batch.Done()
		}
		batch.Wait()
		finished.Add(batchSize)
	}
}

func printLine(numbers ...int64) {
	fmt.Println(strings.Trim(fmt.Sprint(numbers), "[]"))
}

func number(text string) int {
	n, err := strconv.Atoi(text)
	must(err)
	return n
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
