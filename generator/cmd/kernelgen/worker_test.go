package main

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rules_rocm/internal/testenv"
)

// startWorker returns a function that sends one request as Bazel does, with the digests of a folder's files.
func startWorker(t *testing.T, verb string) func(dir string, digests map[string]string) workResponse {
	requests, toWorker := io.Pipe()
	fromWorker, responses := io.Pipe()
	status := make(chan int)
	go func() { status <- serve(t.Context(), requests, console{responses, os.Stderr}, []string{verb}) }()
	t.Cleanup(func() {
		testenv.Must(t, toWorker.Close())
		wantSame(t, 0, <-status)
	})
	decoder := json.NewDecoder(fromWorker)
	return func(dir string, digests map[string]string) (response workResponse) {
		var inputs []map[string]string
		for name, digest := range digests {
			inputs = append(inputs, map[string]string{"path": filepath.Join(dir, name), "digest": digest})
		}
		testenv.Must(t, json.NewEncoder(toWorker).Encode(map[string]any{"arguments": []string{dir}, "inputs": inputs}))
		testenv.Must(t, decoder.Decode(&response))
		return response
	}
}

// Whatever file is damaged, a worker that has passed the sound folder must say what a new process says.
func TestWorkerVerifiesWhatHasChanged(t *testing.T) {
	needsHelpers := strings.NewReplacer("TransposeB: false", "TransposeB: true", "WorkGroupMapping", "GlobalSplitU").Replace(smallLogic)
	for _, host := range []string{"hipblaslt-7.2", "hipblaslt-10.1", "rocblas"} {
		t.Run(host, func(t *testing.T) {
			out := t.TempDir()
			create(t, 0, folder(t, "a.yaml", smallLogic, "b.yaml", needsHelpers), out, "--host="+host)
			dir := filepath.Join(out, "library")
			if host == "hipblaslt-10.1" {
				dir = filepath.Join(dir, "gfx942")
			}
			send, sound := startWorker(t, "verify"), digests(t, dir)
			for name := range sound {
				wantSame(t, workResponse{}, send(dir, sound))
				path := filepath.Join(dir, name)
				content, err := os.ReadFile(path)
				testenv.Must(t, err)
				testenv.Must(t, os.Truncate(path, 20))
				if filepath.Ext(name) == ".co" { // with its old digest, a code object is not even read
					wantSame(t, workResponse{}, send(dir, sound))
				}
				var output strings.Builder
				status := run(t.Context(), console{&output, &output}, []string{"verify", dir})
				if status == 0 {
					t.Errorf("%s was cut short, and the folder passed", name)
				}
				wantSame(t, workResponse{status, output.String()}, send(dir, digests(t, dir)))
				testenv.Must(t, os.WriteFile(path, content, 0o666))
			}
		})
	}
}
