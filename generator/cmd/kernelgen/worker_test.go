package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rules_rocm/internal/testenv"
)

// startWorker returns a function that sends one request as Bazel does, with the digests of a folder's files.
func startWorker(t *testing.T, verb string) func(dir string, digests map[string]string, arguments ...string) workResponse {
	requests, toWorker := io.Pipe()
	fromWorker, responses := io.Pipe()
	status := make(chan int)
	go func() { status <- serve(t.Context(), requests, console{responses, os.Stderr}, []string{verb}) }()
	t.Cleanup(func() {
		testenv.Must(t, toWorker.Close())
		wantSame(t, 0, <-status)
	})
	decoder := json.NewDecoder(fromWorker)
	return func(dir string, digests map[string]string, arguments ...string) (response workResponse) {
		var inputs []map[string]string
		for name, digest := range digests {
			inputs = append(inputs, map[string]string{"path": filepath.Join(dir, name), "digest": digest})
		}
		testenv.Must(t, json.NewEncoder(toWorker).Encode(map[string]any{"arguments": arguments, "inputs": inputs}))
		testenv.Must(t, decoder.Decode(&response))
		return response
	}
}

func TestWorkerAnswersEachOfManyRequests(t *testing.T) {
	const count = 16
	dir := folder(t, "a.yaml", smallLogic)
	in := func(name any) string { return filepath.Join(dir, fmt.Sprint(name)) }
	kernelgen(t, 0, "expand", "--target=gfx942", "--records="+in("records"), "--helpers="+in("needs"), "--shard="+in("shard"), in("a.yaml"))
	kernelgen(t, 0, "emit", "--target=gfx942", "--out="+in("alone"), in("shard"))
	var requests, responses bytes.Buffer
	for id := range count {
		arguments := []string{"--target=gfx942", "--out=" + in(id), in([]string{"shard", "absent"}[id%2])}
		testenv.Must(t, json.NewEncoder(&requests).Encode(map[string]any{"arguments": arguments}))
	}
	wantSame(t, 0, serve(t.Context(), &requests, console{&responses, os.Stderr}, []string{"emit"}))
	written, answers := digests(t, dir), json.NewDecoder(&responses)
	for id := range count {
		var response workResponse
		testenv.Must(t, answers.Decode(&response))
		wantSame(t, id%2, response.ExitCode)
		wantSame(t, []string{written["alone"], ""}[id%2], written[fmt.Sprint(id)])
	}
	wantSame(t, false, answers.More())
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
			wantFailure := func(damage string) {
				var output strings.Builder
				status := run(t.Context(), console{&output, &output}, []string{"verify", dir})
				if status == 0 {
					t.Errorf("%s, and the folder passed", damage)
				}
				wantSame(t, workResponse{ExitCode: status, Output: output.String()}, send(dir, digests(t, dir), dir))
			}
			for name := range sound {
				wantSame(t, workResponse{}, send(dir, sound, dir))
				path := filepath.Join(dir, name)
				content, err := os.ReadFile(path)
				testenv.Must(t, err)
				testenv.Must(t, os.Truncate(path, 20))
				if filepath.Ext(name) == ".co" { // with its old digest, a code object is not even read
					wantSame(t, workResponse{}, send(dir, sound, dir))
				}
				wantFailure(name + " was cut short")
				testenv.Must(t, os.WriteFile(path, content, 0o666))
				wantSame(t, workResponse{}, send(dir, sound, dir))
				testenv.Must(t, os.Remove(path))
				wantFailure(name + " was deleted")
				testenv.Must(t, os.WriteFile(path, content, 0o666))
			}
		})
	}
}

// A worker and a new process must write the same folder after each of a random series of changes.
func TestWorkerWritesWhatANewProcessWrites(t *testing.T) {
	for _, host := range []string{"hipblaslt-7.2", "rocblas"} {
		t.Run(host, func(t *testing.T) {
			inputs, work, random := t.TempDir(), t.TempDir(), rand.New(rand.NewPCG(1, 0))
			out, spares, send := filepath.Join(work, "library"), filepath.Join(work, "spares"), startWorker(t, "catalog")
			problems := []string{"TransposeA: false, TransposeB: false", "TransposeA: false, TransposeB: false", "TransposeA: true, TransposeB: false"}
			// Two files for one problem type share a grid, which puts their sizes into the master catalog.
			changes := [...][2]string{
				{"ExactLogic", "  - {MatrixInstruction: [16, 16, 4, 1, 1, 1, 1, 1, 1], DepthU: 32}\nExactLogic"},
				{"DepthU: 16", "DepthU: 64"},
				{"[64, 64, 1, 64]", "[128, 64, 1, 64]"},
				{"GridBased", "Equality"},
				{"Solutions", "CUCount: 80\nSolutions"},
			}
			var isMade [3][len(changes)]bool
			// Neither host reads a code object to write its catalogs, so any bytes will do.
			edit := func(file int) {
				text := strings.NewReplacer("TransposeB: false", problems[file], "Equality", "GridBased", "[16, 16, 1, 16]", fmt.Sprintf("[16, %d, 1, 16]", 16+file)).Replace(smallLogic)
				isMade[file][random.IntN(len(changes))] = random.IntN(2) == 0
				for i, change := range changes {
					if isMade[file][i] {
						text = strings.Replace(text, change[0], change[1], 1)
					}
				}
				stem := filepath.Join(inputs, fmt.Sprint(file))
				testenv.Must(t, os.WriteFile(stem+".yaml", []byte(text), 0o666))
				testenv.Must(t, os.WriteFile(stem+".co", fmt.Append(nil, random.IntN(2)), 0o666))
				kernelgen(t, 0, "expand", "--host="+host, "--target=gfx942", "--records="+stem, "--helpers="+stem+".needs", "--shard="+stem+".shard", stem+".yaml")
			}
			for file := range problems {
				edit(file)
			}
			for range 200 {
				edit(random.IntN(len(problems)))
				var args []string
				for _, file := range random.Perm(len(problems))[random.IntN(6)/5:] {
					stem := filepath.Join(inputs, fmt.Sprint(file))
					args = append(args, stem, stem+".co")
				}
				fresh := t.TempDir()
				kernelgen(t, 0, append([]string{"catalog", "--out=" + fresh}, args...)...)
				testenv.Must(t, os.RemoveAll(out))
				wantSame(t, workResponse{}, send(inputs, digests(t, inputs), append([]string{"--out=" + out, "--spares=" + spares}, args...)...))
				wantSame(t, digests(t, fresh), digests(t, out))
				kept, err := os.ReadDir(spares)
				testenv.Must(t, err)
				wantSame(t, 1+len(args), len(kept)) // the master catalog, and a catalog and a code object for each logic file
			}
		})
	}
}

// A worker and a new process must write and say the same after each of a random series of changes to a file and its flags.
func TestWorkerExpandsAsANewProcessDoes(t *testing.T) {
	// The host warns of the first kernel's promise. The second sets only what its solution already has.
	custom := folder(t, "Mine.s", strings.Replace(handWritten, "DepthU: 8", "AssertCEqualsD: true", 1),
		"Plain.s", strings.NewReplacer("Mine", "Plain", "0, SupportUserGSU: False", "2", "DepthU: 8", "").Replace(handWritten))
	changes := [...][2]string{
		{"Solutions:\n", "Solutions:\n  # moves the lines below\n"},
		{"Solutions:\n", "Solutions:\n  - {MatrixInstruction: [16, 16, 4, 1, 1, 1, 1, 1, 1], DepthU: 16}\n"},
		{"DepthU: 16}", "DepthU: 32}"},
		{"DepthU: 16, Expand", "DepthU: 16,    Expand"},
		{"ExpandPointerSwap: true", "CustomKernelName: Mine"},
		{"WorkGroupMapping: 4", "GlobalSplitU: 4"},
		{"WorkGroupMapping: 4", "CustomKernelName: Plain"},
		{"DataType: S", "DataType: S, SupportUserArgs: false"},
		{"Solutions:", "CUCount: 80\nSolutions:"},
		{"--target=gfx942", "--target=gfx950 --logic-from=gfx950=gfx942"},
		{"--host=hipblaslt-7.2", "--host=rocblas"},
		{"--host", "--custom-kernel=" + custom + " --host"},
		{"--host", "--skip-unsupported --host"},
	}
	path, random, send := filepath.Join(t.TempDir(), "a.yaml"), rand.New(rand.NewPCG(1, 0)), startWorker(t, "expand")
	var isMade [len(changes)]bool
	for range 1000 {
		isMade[random.IntN(len(changes))] = random.IntN(2) == 0
		text, flags := smallLogic, "--target=gfx942 --host=hipblaslt-7.2"
		for i, change := range changes {
			if isMade[i] {
				text, flags = strings.Replace(text, change[0], change[1], 1), strings.Replace(flags, change[0], change[1], 1)
			}
		}
		testenv.Must(t, os.WriteFile(path, []byte(text), 0o666))
		argumentsFor := func(out string) []string {
			return append(strings.Fields(flags), "--records="+out+"/records", "--helpers="+out+"/needs", "--shard="+out+"/shard", path)
		}
		fresh, out := t.TempDir(), t.TempDir()
		var output strings.Builder
		status := run(t.Context(), console{&output, &output}, append([]string{"expand"}, argumentsFor(fresh)...))
		wantSame(t, workResponse{ExitCode: status, Output: output.String()}, send("", nil, argumentsFor(out)...))
		if wantSame(t, digests(t, fresh), digests(t, out)); t.Failed() {
			t.Fatalf("with %s and\n%s", flags, text)
		}
	}
}
