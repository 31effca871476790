package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"rules_rocm/generator/internal/atexit"
)

// grace is how long work has to notice a signal. Reading a file or generating a kernel does not look, and is abandoned.
const grace = 200 * time.Millisecond

// untilSignal returns the status of work, or 1 soon after SIGINT or SIGTERM. The caller must then exit.
func untilSignal(messages io.Writer, work func(context.Context) int) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	status := make(chan int, 1)
	go func() { status <- work(ctx) }()
	select {
	case s := <-status:
		return s
	case <-ctx.Done():
	}
	select {
	case s := <-status:
		return s
	case <-time.After(grace):
	}
	fmt.Fprintln(messages, errors.Join(context.Cause(ctx), atexit.Run()))
	return 1
}
