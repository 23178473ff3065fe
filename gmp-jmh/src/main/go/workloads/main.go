// The Go side of io.gmp.bench.workloads.
package main

import (
	"log"

	"peers/peer"
)

func main() {
	peer.Serve(peer.Functions{
		"fanOut":   func(args []int) int64 { return fanOut(args[0], args[1]) },
		"replyP99": func(args []int) int64 { return replyP99(args[0] == 1) },
		"pipeline": func(args []int) int64 { return pipeline(args[0], args[1]) },
		"crawl":    func(args []int) int64 { return crawl(args[0], args[1], args[2]) },
	})
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
