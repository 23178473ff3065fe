// The Go side of io.gmp.bench.lane.ComputeServer. Each argument is a group, as "THREADS MAX_WAITING
// MAX_WAIT_MILLIS". The program prints its port.
package main

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"log"
	"math"
	"net"
	"os"
	"sync/atomic"
	"time"
)

const (
	compute = iota
	startJobs
	countJobs
)

const unlimited = math.MaxInt32

type group struct {
	threads, maxWaiting, maxWaitMillis int64
	permits                            chan struct{}
	inside, jobsDone                   atomic.Int64
}

func main() {
	var groups []*group
	for _, arg := range os.Args[1:] {
		g := &group{}
		_, err := fmt.Sscan(arg, &g.threads, &g.maxWaiting, &g.maxWaitMillis)
		must(err)
		g.permits = make(chan struct{}, g.threads)
		groups = append(groups, g)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(err)
	fmt.Println(listener.Addr().(*net.TCPAddr).Port)
	for {
		conn, err := listener.Accept()
		must(err)
		go serve(conn, groups)
	}
}

func serve(conn net.Conn, groups []*group) {
	order := binary.BigEndian
	reply := func(tag, result uint64) {
		_, err := conn.Write(order.AppendUint64(order.AppendUint64(nil, tag), result))
		must(err)
	}
	var request [20]byte
	for in := bufio.NewReader(conn); ; {
		if _, err := io.ReadFull(in, request[:]); err != nil {
			return
		}
		g, steps, tag := groups[order.Uint32(request[4:])], order.Uint32(request[8:]), order.Uint64(request[12:])
		switch order.Uint32(request[:]) {
		case compute:
			g.dispatch(func() { reply(tag, xorshift(steps)) }, func() { reply(tag, 0) })
		case startJobs:
			for range tag {
				g.startJob(steps)
			}
		case countJobs:
			reply(tag, uint64(g.jobsDone.Load()))
		}
	}
}

func (g *group) startJob(steps uint32) {
	g.dispatch(func() {
		if xorshift(steps) != 0 {
			g.jobsDone.Add(1)
		}
		g.startJob(steps)
	}, func() {})
}

func (g *group) dispatch(work, refusal func()) {
	if g.threads == unlimited {
		go work()
		return
	}
	if g.inside.Add(1)-g.threads > g.maxWaiting {
		g.inside.Add(-1)
		refusal()
		return
	}
	go func() {
		defer g.inside.Add(-1)
		var timeout <-chan time.Time
		if g.maxWaitMillis != unlimited {
			timeout = time.After(time.Duration(g.maxWaitMillis) * time.Millisecond)
		}
		select {
		case g.permits <- struct{}{}:
			work()
			<-g.permits
		case <-timeout:
			refusal()
		}
	}()
}

func xorshift(steps uint32) uint64 {
	x := uint64(1)
	for range steps {
		x ^= x << 13
		x ^= x >> 7
		x ^= x << 17
	}
	return x
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
