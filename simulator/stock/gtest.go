package stock

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/fnv"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// A Group is cases that one process of a test program runs.
type Group struct {
	Name  string
	Cases []Case
	// Unwanted and TooLarge count the cases that were left out for a feature and for their size.
	Unwanted, TooLarge int
	// Signature starts a data file, and lets the client check the records' layout.
	Signature []byte
}

// A Case is one record of a test program's data.
type Case struct {
	// Number is its position among all of its group's cases for the target.
	Number int
	// Work is its count of multiply-adds.
	Work int64
	Data []byte
}

// Shuffle puts cases in an order that depends only on the seed and their name, so that their sample is the same
// whatever else is selected.
func Shuffle(cases []Case, name string, seed uint64) {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(name))
	rand.New(rand.NewPCG(seed, hash.Sum64())).Shuffle(len(cases), func(a, b int) { cases[a], cases[b] = cases[b], cases[a] })
}

// A Result is what a test program made of a group.
type Result struct {
	Passed int
	Failed []Failure
	// Output is all that it printed.
	Output string
	// KnownFaults counts, by their cause, the findings in AMD's own kernels that did not fail the group.
	KnownFaults map[string]int
}

// A Failure is a case that failed or was skipped.
type Failure struct {
	Case          Case
	Name, Message string
}

// A Test is one run of a Google Test program that reads its cases from a data file.
type Test struct {
	// Program names it in messages.
	Program string
	// Command has all its arguments but the data file and the report.
	Command *exec.Cmd
	Group   Group

	// output has been read as far as the start of the last of the started cases.
	output  *os.File
	started int
}

// Run calls run with the command. The error is nil only if that succeeds, and every case ran and passed.
func (t *Test) Run(run func(*exec.Cmd) error) (Result, error) {
	dir, err := os.MkdirTemp("", t.Program)
	if err != nil {
		return Result{}, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	dataFile, reportFile, outputFile := filepath.Join(dir, "cases.data"), filepath.Join(dir, "report.json"), filepath.Join(dir, "output")
	data := slices.Clone(t.Group.Signature)
	for _, c := range t.Group.Cases {
		data = append(data, c.Data...)
	}
	if err := os.WriteFile(dataFile, data, 0o644); err != nil {
		return Result{}, err
	}
	// Each write goes to the end, wherever Running has read to.
	written, err := os.OpenFile(outputFile, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o644)
	if err != nil {
		return Result{}, err
	}
	defer func() { _ = written.Close() }()
	if t.output, err = os.Open(outputFile); err != nil {
		return Result{}, err
	}
	defer func() { _ = t.output.Close() }()

	cmd := t.Command
	cmd.Args = append(cmd.Args, "--data", dataFile, "--gtest_output=json:"+reportFile)
	// Bazel's settings for the calling test would make the client drop cases or mark the caller as ended.
	cmd.Env = slices.DeleteFunc(cmd.Env, func(setting string) bool {
		return strings.HasPrefix(setting, "GTEST_") || strings.HasPrefix(setting, "TEST_")
	})
	cmd.Env = append(cmd.Env, "GTEST_LISTENER=PASS_LINE_IN_LOG")
	cmd.Stdout, cmd.Stderr = written, written
	runErr := run(cmd)

	output, err := os.ReadFile(outputFile)
	result := Result{Output: string(output)}
	if err == nil {
		err = t.read(reportFile, &result)
	}
	if err != nil {
		return result, errors.Join(runErr, fmt.Errorf("%w; its last output was:\n%s", err, LastLines(result.Output, 10)))
	}
	if len(result.Failed) > 0 {
		first := result.Failed[0]
		runErr = errors.Join(fmt.Errorf("%d of %d cases failed, first number %d, %s:\n%s",
			len(result.Failed), len(t.Group.Cases), first.Case.Number, first.Name, LastLines(first.Message, 10)), runErr)
	}
	return result, runErr
}

// Running returns the case that the program has last started. Call it only while the program waits for a HIP call.
func (t *Test) Running() (c Case, ok bool) {
	printed, _ := io.ReadAll(t.output) // Run reports an output that cannot be read.
	t.started += bytes.Count(printed, []byte("[ RUN      ]"))
	if t.started == 0 || t.started > len(t.Group.Cases) {
		return Case{}, false
	}
	return t.Group.Cases[t.started-1], true
}

// report is the part of Google Test's JSON that matters here.
type report struct {
	Testsuites []struct {
		Testsuite []struct {
			Name, Result string
			Failures     []struct{ Failure string }
		}
	}
}

func (t *Test) read(file string, r *Result) error {
	cases := t.Group.Cases
	data, err := os.ReadFile(file)
	if err != nil {
		return fmt.Errorf("%s ended without a report", t.Program)
	}
	var parsed report
	if err := json.Unmarshal(data, &parsed); err != nil {
		return fmt.Errorf("%s's report: %w", t.Program, err)
	}
	if len(parsed.Testsuites) != 1 {
		return fmt.Errorf("%s ran %d suites for the %d cases, not one", t.Program, len(parsed.Testsuites), len(cases))
	}
	tests := parsed.Testsuites[0].Testsuite
	if len(tests) != len(cases) {
		return fmt.Errorf("%s ran %d cases, not %d", t.Program, len(tests), len(cases))
	}
	for at, test := range tests {
		switch {
		case len(test.Failures) > 0:
			r.Failed = append(r.Failed, Failure{cases[at], test.Name, test.Failures[0].Failure})
		case test.Result != "COMPLETED":
			r.Failed = append(r.Failed, Failure{cases[at], test.Name, strings.ToLower(test.Result)})
		default:
			r.Passed++
		}
	}
	return nil
}

// LastLines returns the end of what a client printed.
func LastLines(text string, count int) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	return strings.Join(lines[max(0, len(lines)-count):], "\n")
}
