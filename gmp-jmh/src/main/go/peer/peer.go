// Package peer lets a Java benchmark call Go functions, through GoPeer.
package peer

import (
	"bufio"
	"fmt"
	"log"
	"os"
	"strconv"
	"strings"
)

// Functions are named pieces of work. Each returns a number that the Java side checks.
type Functions map[string]func(args []int) int64

// Serve answers each "name arg..." line on stdin with that function's result, until stdin ends.
func Serve(functions Functions) {
	for requests := bufio.NewScanner(os.Stdin); requests.Scan(); {
		words := strings.Fields(requests.Text())
		function, found := functions[words[0]]
		if !found {
			log.Fatalf("no function called %s", words[0])
		}
		var args []int
		for _, word := range words[1:] {
			arg, err := strconv.Atoi(word)
			if err != nil {
				log.Fatal(err)
			}
			args = append(args, arg)
		}
		fmt.Println(function(args))
	}
}
