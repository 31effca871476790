package hipblaslt

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A Result is what hipblaslt-test made of a group.
type Result struct {
	Passed int
	Failed []Failure
	// Output is all that it printed.
	Output string
}

// A Failure is a case that failed or was skipped.
type Failure struct {
	Case          Case
	Name, Message string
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

// Test runs hipblaslt-test on a group. The error is nil only if every case ran and passed, and the
// simulator found nothing.
func (h Host) Test(g Group) (Result, error) {
	dir, err := os.MkdirTemp("", "hipblaslt-test")
	if err != nil {
		return Result{}, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	dataFile, reportFile := filepath.Join(dir, "cases.data"), filepath.Join(dir, "report.json")
	data := slices.Clone(g.signature)
	for _, c := range g.Cases {
		data = append(data, c.record.data...)
	}
	if err := os.WriteFile(dataFile, data, 0o644); err != nil {
		return Result{}, err
	}

	if h.Runtime != nil {
		if err := h.lendExtOps(dir); err != nil {
			return Result{}, err
		}
	}

	cmd := h.Command(h.Install.testFile("hipblaslt-test"),
		"--data", dataFile, "--gtest_filter=*matmul_test*", "--gtest_output=json:"+reportFile)
	// Bazel's settings for the calling test would make the client drop cases or mark the caller as ended.
	cmd.Env = slices.DeleteFunc(cmd.Env, func(setting string) bool {
		return strings.HasPrefix(setting, "GTEST_") || strings.HasPrefix(setting, "TEST_")
	})
	var output bytes.Buffer
	cmd.Stdout, cmd.Stderr = &output, &output
	runErr := h.Run(cmd)

	result := Result{Output: output.String()}
	if err := result.read(reportFile, g.Cases); err != nil {
		return result, errors.Join(runErr, fmt.Errorf("%w; its last output was:\n%s", err, lastLines(result.Output, 10)))
	}
	if len(result.Failed) > 0 {
		first := result.Failed[0]
		runErr = errors.Join(fmt.Errorf("%d of %d cases failed, first number %d, %s:\n%s",
			len(result.Failed), len(g.Cases), first.Case.Number, first.Name, lastLines(first.Message, 10)), runErr)
	}
	return result, runErr
}

func (r *Result) read(file string, cases []Case) error {
	data, err := os.ReadFile(file)
	if err != nil {
		return errors.New("hipblaslt-test ended without a report")
	}
	var parsed report
	if err := json.Unmarshal(data, &parsed); err != nil {
		return fmt.Errorf("hipblaslt-test's report: %w", err)
	}
	if len(parsed.Testsuites) != 1 {
		return fmt.Errorf("hipblaslt-test ran none of the %d cases", len(cases))
	}
	tests := parsed.Testsuites[0].Testsuite
	if len(tests) != len(cases) {
		return fmt.Errorf("hipblaslt-test ran %d cases, not %d", len(tests), len(cases))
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

func lastLines(text string, count int) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	return strings.Join(lines[max(0, len(lines)-count):], "\n")
}
