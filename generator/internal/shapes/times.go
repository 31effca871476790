package shapes

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"regexp"
	"strconv"
	"strings"

	"rules_rocm/generator/internal/logic"
	"rules_rocm/generator/internal/yamldoc"
)

// Time is one measurement of a call with one solution.
type Time struct {
	Place        string
	Size         logic.Size
	Call         string // its size and type, in the words of whoever timed it
	Microseconds float64
	IsWrong      bool // the timer found the result wrong

	IsInstalled bool // it is known to be the installed library's
	Index       int  // of the solution; -1 if the file does not say
	Name        string
	Kernel      string
}

// Times is a file of measurements.
type Times struct {
	All       []Time
	Simulated bool
}

// ReadTimes reads what hipblaslt-bench prints, or the JSON of hipblaslt check.
func ReadTimes(path string) (Times, error) {
	var times Times
	var bench benchOutput
	var faults yamldoc.Diagnostics
	isJSON := false
	err := eachLine(path, func(line []byte, number int) {
		isJSON = isJSON || bytes.Contains(line, []byte(`"sizes"`))
		if err := bench.read(strings.TrimSpace(string(line)), fmt.Sprintf("%s:%d", path, number), &times); err != nil && len(faults) < mostFaults {
			faults = append(faults, yamldoc.Diagnostic{File: path, Pos: yamldoc.Pos{Line: number}, Text: err.Error()})
		}
	})
	if err = cmp.Or(err, faults.Err()); err == nil && isJSON && len(times.All) == 0 {
		times, err = readCheck(path)
	}
	if err == nil && len(times.All) == 0 {
		err = fmt.Errorf("%s has no times from hipblaslt-bench or from hipblaslt check --json", path)
	}
	return times, err
}

// benchOutput follows hipblaslt-bench's results. Each is a header, a row, and with --print_kernel_info the solution.
type benchOutput struct {
	columns  []string // of the row that is awaited
	isWinner bool     // the result at hand repeats an earlier one
	isOpen   bool     // the last time may still get its solution
}

var groupCell = regexp.MustCompile(`\((\d+)[\d,]*\)`)

func (b *benchOutput) read(line, place string, times *Times) error {
	_, header, isHeader := strings.Cut(line, "transA,")
	label, value, _ := strings.Cut(line, ":")
	value = strings.TrimSpace(value)
	switch label = strings.ToLower(label); {
	case strings.Contains(line, "rules_rocm simulator"):
		times.Simulated = true
	case label == "winner":
		b.isWinner = true
	case isHeader && strings.Contains(header, ",us"):
		b.columns, b.isOpen = strings.Split("transA,"+header, ","), false
	case b.columns != nil && len(line) > 1 && strings.Contains("NTC", line[:1]) && line[1] == ',':
		t, err := benchRow(b.columns, strings.Split(groupCell.ReplaceAllString(line, "$1"), ","))
		t.Place = place
		if b.isOpen = err == nil && !b.isWinner; b.isOpen {
			times.All = append(times.All, t)
		}
		b.columns, b.isWinner = nil, false
		return err
	case !b.isOpen:
	case label == "--solution index":
		index, err := strconv.Atoi(value)
		times.All[len(times.All)-1].Index = index
		if err != nil {
			return fmt.Errorf("the solution's index must be a number, not %q", value)
		}
	case label == "--solution name":
		times.All[len(times.All)-1].Name = value
	}
	return nil
}

func benchRow(columns, row []string) (Time, error) {
	if len(row) < len(columns) {
		return Time{}, fmt.Errorf("%w: it has %d cells, and its header %d", errCutShort, len(row), len(columns))
	}
	f := fields{}
	for i, name := range columns {
		f.add(name, row[i])
	}
	microseconds, err := strconv.ParseFloat(f["us"], 64)
	if err != nil || !(microseconds > 0) || math.IsInf(microseconds, 0) {
		return Time{}, fmt.Errorf("the time must be a positive number of microseconds, not %q", f["us"])
	}
	c, _, err := f.call()
	return Time{Size: c.Size, Call: c.String(), Microseconds: microseconds, IsWrong: f["atol"] == "failed" || f["rtol"] == "failed", Index: -1}, err
}

type checkTime struct {
	Solution     *int
	Kernel       string
	Microseconds float64
}

func readCheck(path string) (times Times, err error) {
	var report struct {
		Install struct{ Simulated bool }
		Sizes   []struct {
			Problem            string
			M, N, K, Batch     int
			Library, Installed checkTime
			Candidates         []checkTime
		}
	}
	text, err := os.ReadFile(path)
	if err = errors.Join(err, json.Unmarshal(text, &report)); err != nil {
		return times, fmt.Errorf("%s is not the JSON of hipblaslt check: %w", path, err)
	}
	times.Simulated = report.Install.Simulated
	for _, s := range report.Sizes {
		size := logic.Size{s.M, s.N, s.Batch, s.K}
		for i, c := range append([]checkTime{s.Installed, s.Library}, s.Candidates...) {
			if c.Solution != nil && c.Microseconds > 0 {
				times.All = append(times.All, Time{
					Place: path, Size: size, Call: size.Text() + " " + s.Problem, Microseconds: c.Microseconds, IsInstalled: i == 0, Index: *c.Solution, Kernel: c.Kernel,
				})
			}
		}
	}
	return times, nil
}
