package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"rules_rocm/generator/internal/memo"
)

// workerFlag is what Bazel adds to the arguments of a program that it wants to keep running.
const workerFlag = "--persistent_worker"

// workRequest and workResponse are the parts of Bazel's JSON worker protocol that we use.
type workRequest struct {
	Arguments []string `json:"arguments"`
	Inputs    []struct {
		Path   string `json:"path"`
		Digest string `json:"digest"`
	} `json:"inputs"`
}

type workResponse struct {
	ExitCode int    `json:"exitCode"`
	Output   string `json:"output"`
}

// serve runs one command for each request, until there are no more. Each command line starts with args.
func serve(ctx context.Context, requests io.Reader, con console, args []string) int {
	var store memo.Store
	decoder, encoder := json.NewDecoder(requests), json.NewEncoder(con.out)
	for {
		var request workRequest
		err := decoder.Decode(&request)
		if errors.Is(err, io.EOF) {
			return 0
		}
		if err == nil {
			err = encoder.Encode(answer(ctx, &store, args, request))
		}
		if err != nil {
			fmt.Fprintln(con.err, "kernelgen worker:", err)
			return 1
		}
		releaseLargeHeap()
	}
}

// releaseLargeHeap keeps an idle worker from holding the memory that one large input needed. A small heap is cheaper to keep.
func releaseLargeHeap() {
	const large = 256 << 20
	var stats runtime.MemStats
	if runtime.ReadMemStats(&stats); stats.HeapSys-stats.HeapReleased > large {
		debug.FreeOSMemory()
	}
}

func answer(ctx context.Context, store *memo.Store, args []string, request workRequest) workResponse {
	digests := map[string]string{}
	for _, input := range request.Inputs {
		digests[input.Path] = input.Digest
	}
	var output strings.Builder
	status := run(store.With(ctx, digests), console{&output, &output}, slices.Concat(args, request.Arguments))
	return workResponse{status, output.String()}
}
