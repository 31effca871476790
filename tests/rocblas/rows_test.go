package rocblas_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"rules_rocm/internal/testenv"
	"rules_rocm/simulator/gemmcheck/hostcheck"
	"rules_rocm/simulator/hipruntime"
)

// A tableRow is a size in one of AMD's logic files, and the position of the solution that the file names for it.
type tableRow struct {
	file     *builtFile
	size     hostcheck.Size
	position int
	speed    float64
}

// A table is read from a logic file's text, so that a mistake of the generator's reader shows.
type table struct {
	// Tables for one problem type and CU count are asked in rising rank.
	rank    int
	isExact bool
	file    *builtFile
	rows    []tableRow
}

var rowSyntax = regexp.MustCompile(`- \[(\d+), (\d+), (\d+), (\d+)[\d, ]*\]\s+- \[(\d+), ([^\]]+)\]`)

func readTable(t *testing.T, file *builtFile) table {
	t.Helper()
	data, err := os.ReadFile(file.Source)
	testenv.Must(t, err)
	text := string(data)
	head := text[:min(len(text), 200)]
	read := table{file: file, isExact: strings.HasSuffix(strings.TrimSpace(text), "- Equality")}
	for _, isLater := range []bool{strings.Contains(head, "- fallback"), !strings.Contains(head, "IsAPU"), !read.isExact} {
		read.rank *= 2
		if isLater {
			read.rank++
		}
	}
	// The table follows the last solution.
	for _, match := range rowSyntax.FindAllStringSubmatch(text[strings.LastIndex(text, "WorkGroupMapping"):], -1) {
		number := func(group int) int {
			n, _ := strconv.Atoi(match[group])
			return n
		}
		speed, _ := strconv.ParseFloat(match[6], 64)
		read.rows = append(read.rows, tableRow{file, hostcheck.Size{M: number(1), N: number(2), Batch: number(3), K: number(4)}, number(5), speed})
	}
	if len(read.rows) == 0 {
		t.Errorf("no row was found in %s", file.Source)
	}
	slices.SortStableFunc(read.rows, func(a, b tableRow) int { return cmp.Compare(b.speed, a.speed) })
	return read
}

// decidingRows leaves out the rows that cannot decide a call: those whose size an earlier or faster row has, and
// those behind a table that answers for every size.
func decidingRows(t *testing.T, files []builtFile) (rows []tableRow) {
	t.Helper()
	var tables []table
	for i := range files {
		if len(files[i].Problems) > 0 {
			tables = append(tables, readTable(t, &files[i]))
		}
	}
	slices.SortStableFunc(tables, func(a, b table) int { return a.rank - b.rank })
	answered := map[string]bool{}
	for _, table := range tables {
		problem := fmt.Sprint(table.file.CUCount, table.file.Problems[0].Name)
		if answered[problem] {
			continue
		}
		answered[problem] = !table.isExact
		for _, row := range table.rows {
			if call := fmt.Sprint(problem, row.size); !answered[call] {
				answered[call], rows = true, append(rows, row)
			}
		}
	}
	return rows
}

// cannotTake matches why a few rows get another solution: the one that they name asserts a multiple that the size lacks, or a tile would span 4 GiB.
var cannotTake = regexp.MustCompile(`^(Free[01]SizeMultiple|Buffer(Load|Store)OffsetLimitCheck)`)

// launchRows has rocBLAS make the call of each of a sample of rows. The kernels do not run, so any size will do.
func launchRows(t *testing.T, target, library string, files []builtFile, count int) {
	t.Helper()
	judge, options, solutions := newJudge(t, target, library)
	var launched []string
	options.Trace = func(l hipruntime.Launch) { launched = append(launched, l.Kernel) }
	clients := map[int]hostcheck.Client{}
	rows := decidingRows(t, files)
	tried := 0
	for _, i := range rand.New(rand.NewPCG(*seed, 1)).Perm(len(rows)) {
		if tried == count {
			break
		}
		row := rows[i]
		options.ComputeUnits = row.file.CUCount
		if clients[row.file.CUCount] == nil {
			client, err := judge.Start(options, 0)
			testenv.Must(t, err)
			t.Cleanup(func() { testenv.Must(t, client.Close()) })
			clients[row.file.CUCount] = client
		}
		// No solution of these files is left out, so each is still at its position.
		index := row.file.Problems[0].Solutions[row.position].Index
		named := solutions[slices.IndexFunc(solutions, func(s *hostcheck.Solution) bool { return s.Index == index })]
		launched = nil
		chosen, err := clients[row.file.CUCount].Offers(named.Request(row.size), 1)
		testenv.Must(t, err)
		tried++
		if named.Position() == row.position && slices.Contains(chosen, index) && slices.Contains(launched, named.Kernel) {
			continue
		}
		text := fmt.Sprintf("%s: %+v names solution %d, with index %d and kernel %s; rocBLAS chose %v and launched %v",
			row.file.Source, row.size, row.position, index, named.Kernel, chosen, launched)
		if unmet := judge.Explain(options, named.Request(row.size), index); len(unmet) > 0 && cannotTake.MatchString(unmet[0]) {
			tried--
			t.Log(text, unmet)
		} else {
			t.Error(text, unmet)
		}
	}
	t.Logf("tried %d of %d rows", tried, len(rows))
	if tried == 0 || *full && tried < count { // Small files may have fewer.
		t.Errorf("want %d rows", count)
	}
}
