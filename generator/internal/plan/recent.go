package plan

import (
	"reflect"
	"sync"

	"rules_rocm/generator/internal/host"
	"rules_rocm/generator/internal/logic"
	"rules_rocm/generator/internal/target"
)

// Recent lets a worker design only the solutions that an edit has changed. It keeps the last result for each position
// in a file. The zero value is empty.
type Recent struct{ results sync.Map }

// recentLimit is the most solutions that a file may have for Recent to keep them. It bounds the worker's memory.
const recentLimit = 2000

type recentKey struct{ group, position int }

type recentResult struct {
	inputs
	prepared
}

// inputs is all that prepare depends on.
type inputs struct {
	writer                      string
	target                      target.ID
	cuCount                     int
	problem                     logic.ProblemType
	solution                    logic.Solution // without its places, which an edit further up moves
	hasCustomKernel, isThorough bool
}

func (p *planner) inputsOf(e *host.Entry) inputs {
	solution := *e.WrittenSolution
	solution.Places = logic.Places{}
	return inputs{
		writer: p.writer.Name(), target: e.Target, cuCount: e.CUCount, problem: *e.WrittenProblem, solution: solution,
		hasCustomKernel: p.CustomKernels[solution.CustomKernelName] != "", isThorough: p.fitter.Thorough,
	}
}

// recallOrPrepare is prepare, unless Recent has the result.
func (p *planner) recallOrPrepare(group int, e *host.Entry) prepared {
	solutions := len(p.file.Groups) * len(p.file.Groups[group].Solutions)
	if p.Recent == nil || p.file.Sweep != nil || solutions > recentLimit {
		return p.prepare(e)
	}
	key, now := recentKey{group, e.Solution.Position}, p.inputsOf(e)
	stored, _ := p.Recent.results.Load(key)
	if last, found := stored.(*recentResult); found && reflect.DeepEqual(&last.inputs, &now) {
		return last.prepared
	}
	// These point into the file's groups, and would keep every reading of the file in memory.
	e.WrittenProblem, e.Problem = new(*e.WrittenProblem), new(*e.Problem)
	result := &recentResult{now, p.prepare(e)}
	p.Recent.results.Store(key, result)
	return result.prepared
}
