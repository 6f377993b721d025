// Keeps goroutines, the scheduler and the collector busy, until standard input is closed.
package main

import (
	"encoding/json"
	"io"
	"os"
	"sort"
)

type tree struct {
	Left, Right *tree
	Depth       int
}

func grow(depth int) *tree {
	if depth == 0 {
		return &tree{}
	}
	return &tree{grow(depth - 1), grow(depth - 1), depth}
}

func work(sizes chan int) {
	for {
		text, _ := json.Marshal(grow(10))
		sort.Slice(text, func(a, b int) bool { return text[a] < text[b] })
		for i := 0; i < 300; i++ {
			sizes <- len(text)
		}
	}
}

func main() {
	sizes := make(chan int)
	go work(sizes)
	go work(sizes)
	go func() {
		for range sizes {
		}
	}()
	io.Copy(io.Discard, os.Stdin)
}
