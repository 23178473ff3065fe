package main

import (
	"bytes"
	"fmt"
	"log"
	"net"
	"strconv"
	"sync"
	"time"
)

// crawl returns how many pages it found.
func crawl(port, workers, pages int) int64 {
	frontier := make(chan string, pages)
	found := make(chan []string, workers)
	var group sync.WaitGroup
	for range workers {
		group.Go(func() {
			conn := must(net.Dial("tcp", fmt.Sprintf("127.0.0.1:%d", port)))
			defer conn.Close()
			buffer := make([]byte, 8192)
			for path := range frontier {
				check(conn.SetReadDeadline(time.Now().Add(10 * time.Second)))
				found <- linksOf(path, conn, buffer)
			}
		})
	}
	seen := map[string]bool{"/0": true}
	frontier <- "/0"
	for fetched := 0; fetched < len(seen); fetched++ {
		for _, link := range <-found {
			if !seen[link] {
				seen[link] = true
				frontier <- link
			}
		}
	}
	close(frontier)
	group.Wait()
	return int64(len(seen))
}

func linksOf(path string, conn net.Conn, buffer []byte) (links []string) {
	must(conn.Write(fmt.Appendf(buffer[:0], "GET %s HTTP/1.1\r\nHost: localhost\r\n\r\n", path)))
	page := readBody(conn, buffer)
	for {
		_, rest, found := bytes.Cut(page, []byte(`href="`))
		if !found {
			return links
		}
		var link []byte
		link, page, _ = bytes.Cut(rest, []byte(`"`))
		links = append(links, string(link))
	}
}

func readBody(conn net.Conn, buffer []byte) []byte {
	for length := 0; length < len(buffer); {
		length += must(conn.Read(buffer[length:]))
		if head, body, found := bytes.Cut(buffer[:length], []byte("\r\n\r\n")); found {
			_, field, _ := bytes.Cut(head, []byte("Content-Length: "))
			digits, _, _ := bytes.Cut(field, []byte("\r"))
			if len(body) >= must(strconv.Atoi(string(digits))) {
				return body
			}
		}
	}
	log.Fatal("the response is too long")
	return nil
}
