// The server of io.gmp.bench.net, with one goroutine a connection. Its argument is ECHO or HTTP.
package main

import (
	"fmt"
	"log"
	"net"
	"os"
)

const blankLine = 0x0d0a0d0a

var response = []byte("HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\nContent-Length: 13\r\n\r\nHello, world!")

func main() {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(listener.Addr().(*net.TCPAddr).Port)
	for {
		conn, err := listener.Accept()
		if err != nil {
			log.Fatal(err)
		}
		go serve(conn, os.Args[1] == "ECHO")
	}
}

// serve ignores a failed write, since the next read then fails too.
func serve(conn net.Conn, echo bool) {
	defer conn.Close()
	buffer := make([]byte, 512)
	var lastFour uint32
	for {
		count, err := conn.Read(buffer)
		if err != nil {
			return
		}
		if echo {
			conn.Write(buffer[:count])
			continue
		}
		for _, next := range buffer[:count] {
			if lastFour = lastFour<<8 | uint32(next); lastFour == blankLine {
				conn.Write(response)
			}
		}
	}
}
