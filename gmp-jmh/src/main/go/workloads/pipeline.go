package main

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"sync"
)

type failure struct {
	path  string
	bytes int
}

// pipeline writes the report on the logs that the parent process made, and returns their total.
func pipeline(workers, buffer int) (total int64) {
	root := fmt.Sprintf("target/logs-%d", os.Getppid())
	files := stage(1, buffer, func(out chan<- string) {
		directory := must(os.Open(filepath.Join(root, "logs")))
		defer directory.Close()
		for _, name := range must(directory.Readdirnames(0)) {
			out <- filepath.Join(directory.Name(), name)
		}
	})
	texts := stage(workers, buffer, func(out chan<- []byte) {
		for file := range files {
			out <- must(os.ReadFile(file))
		}
	})
	failures := stage(workers, buffer, func(out chan<- failure) {
		for text := range texts {
			parse(text, out)
		}
	})
	file := must(os.Create(filepath.Join(root, "report")))
	report := bufio.NewWriterSize(file, 8192)
	for failure := range failures {
		report.WriteString(failure.path)
		report.WriteByte('\n')
		total += int64(failure.bytes)
	}
	check(report.Flush())
	check(file.Close())
	return total
}

// stage starts workers on a new channel, and closes it when they have all finished.
func stage[T any](workers, buffer int, work func(chan<- T)) <-chan T {
	out := make(chan T, buffer)
	var group sync.WaitGroup
	for range workers {
		group.Go(func() { work(out) })
	}
	go func() {
		group.Wait()
		close(out)
	}()
	return out
}

func parse(log []byte, out chan<- failure) {
	for start := 0; start < len(log); {
		path := after(' ', log, start)
		status := after(' ', log, path)
		bytes := after(' ', log, status)
		start = after('\n', log, bytes)
		if number(log[status:bytes-1]) >= 500 {
			out <- failure{string(log[path : status-1]), number(log[bytes : start-1])}
		}
	}
}

func after(separator byte, text []byte, at int) int {
	for text[at] != separator {
		at++
	}
	return at + 1
}

func number(digits []byte) (number int) {
	for _, digit := range digits {
		number = number*10 + int(digit-'0')
	}
	return number
}
