// Works in Go and in C at once, on goroutine stacks that grow, and recovers from a nil pointer.
package main

/*
__attribute__((noinline)) unsigned long crunch_in_c(unsigned long state)
{
    for (long i = 0; i < 200000000; i++)
        state = (state ^ i) * 0x9e3779b9;
    return state;
}
*/
import "C"

import (
	"fmt"
	"runtime"
)

//go:noinline
func crunch(depth int, state uint64) uint64 {
	if depth > 0 {
		return crunch(depth-1, state) + 1
	}
	for i := uint64(0); i < 2000000; i++ {
		state = (state ^ i) * 0x9e3779b9
	}
	return state
}

func main() {
	defer func() { fmt.Println(recover()) }()
	results := make(chan uint64)
	go func() { results <- uint64(C.crunch_in_c(1)) }()
	for i := 0; i < 100; i++ {
		go func(depth int) { results <- crunch(depth, 1) }(i * 3)
	}
	var sum uint64
	for i := 0; i <= 100; i++ {
		sum += <-results
	}
	runtime.GC()
	fmt.Println(sum)
	var missing *int
	fmt.Println(*missing)
}
