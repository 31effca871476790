package logic

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"rules_rocm/generator/internal/target"
	"rules_rocm/generator/internal/yamldoc"
)

// These checks warn of settings that have no effect.

// checkOwnProblemType holds a solution's copy of the problem type to the file's. From 5.0.0 on, Tensile does not read the copy.
func (r *reader) checkOwnProblemType(n *yaml.Node, problem *ProblemType) {
	if yamldoc.IsNull(n) || r.isClassic() && n.Value == "derive" {
		return
	}
	// Most solutions repeat the copy of the one before, about which all has been said.
	if yamldoc.IsSame(n, r.soundCopies[problem]) {
		return
	}
	before, reading := r.Errors(), *r
	if r.version >= 5 {
		reading.Doc = r.Fresh(false)
	}
	own, ok := reading.problemType(n)
	found := differences(&own.ProblemType, problem)
	if r.version >= 5 { // a leftover may lack the newer keys
		found = slices.DeleteFunc(found, func(text string) bool { return own.given[strings.Fields(text)[0]] == nil })
	}
	switch {
	case !ok || len(found) == 0:
	case r.version >= 5:
		r.Warnf(n, "this ProblemType is ignored, and differs from the file's: %s", strings.Join(found, "; "))
	default:
		r.Errorf(n, "ProblemType differs from the file's: %s", strings.Join(found, "; "))
	}
	if r.Errors() == before {
		r.soundCopies[problem] = n
	}
}

// isToolWritten reports whether Tensile wrote a solution out, in which case its stored values are often stale.
func isToolWritten(solution yamldoc.Fields) bool {
	return solution.Get("AssignedDerivedParameters") != nil
}

// checkISA warns of a solution for another processor than its file's. AMD copies solutions within a generation.
func (r *reader) checkISA(solution yamldoc.Fields) {
	n := solution.Get("ISA")
	isa, ok := r.Fresh(false).Ints(n, "ISA", 0, 99)
	if !ok || len(isa) != 3 || isa[0] == 0 {
		return
	}
	named, generation := fmt.Sprintf("gfx%d%d%x", isa[0], isa[1], isa[2]), fmt.Sprint("gfx", isa[0])
	if isToolWritten(solution) && strings.HasPrefix(r.file.Architecture, generation) {
		return
	}
	if named != r.file.Architecture && target.IsArch(r.file.Architecture) {
		r.Warnf(n, "ISA %s is ignored: it names %s, and the file is for %s", spelling(n), named, r.file.Architecture)
	}
}

// warnOfOverridden warns of each value that was written, but that other keys decide otherwise.
// stored holds the solution's own keys, for the derived ones that look like settings.
func (r *reader) warnOfOverridden(written *solutionDraft, stored yamldoc.Fields, s *Solution) {
	if s.CustomKernelName != "" {
		return
	}
	check := func(key string, value any, cause string) {
		n := cmp.Or(written.given[key], stored.Get(key))
		if yamldoc.IsOff(n) || n.Value == "-1" {
			return
		}
		if text := strings.ReplaceAll(fmt.Sprint(value), " ", ","); spelling(n) != text {
			r.Warnf(n, "%s: %s is ignored; %s it %s", key, spelling(n), cause, text)
		}
	}
	const byTile = "the instruction, wave tile and wave group make"
	check("MacroTile0", s.MacroTile0, byTile)
	check("MacroTile1", s.MacroTile1, byTile)
	if s.UsesMatrixInstruction() {
		check("MIWaveTile", s.MIWaveTile, "the nine numbers of MatrixInstruction make")
		check("MIWaveGroup", s.MIWaveGroup, "the nine numbers of MatrixInstruction make")
	}
	if isToolWritten(stored) {
		return
	}
	check("LocalSplitU", s.LocalSplitU, "WorkGroup makes")
	check("NumThreads", s.NumThreads, "the workgroup makes")
	for i, side := range []string{"A", "B"} {
		check("MIWaveTile"+side, s.MIWaveTile[i], "MIWaveTile makes")
		check("GlobalReadVectorWidth"+side, [2]int{s.GlobalReadVectorWidthA, s.GlobalReadVectorWidthB}[i], "GlobalLoadVectorWidth"+side+" makes")
		check("NonTemporal"+side, [2]int{s.NonTemporalA, s.NonTemporalB}[i], "NonTemporal makes")
	}
	for i, letter := range []string{"M", "N", "K", "B"} {
		check("MatrixInst"+letter, s.MatrixInstruction[i], "MatrixInstruction makes")
	}
	for _, needy := range []struct {
		key, needs string
		isMet      bool
	}{
		{"MIWaveTile", "a MatrixInstruction", s.UsesMatrixInstruction()},
		{"MIWaveGroup", "a MatrixInstruction", s.UsesMatrixInstruction()},
		{"DirectToLdsA", "DirectToLds", s.DirectToLdsA},
		{"DirectToLdsB", "DirectToLds", s.DirectToLdsB},
		{"StreamKAtomic", "StreamK", s.StreamKAtomic || r.file.Sweep != nil},
	} {
		if n := written.given[needy.key]; !needy.isMet && !yamldoc.IsOff(n) {
			r.Warnf(n, "%s is ignored without %s", needy.key, needy.needs)
		}
	}
}

// warnOfIdleKeys warns of a problem type's keys that qualify a feature which is off.
func (r *reader) warnOfIdleKeys(d *problemDraft) {
	if n := d.given["BiasSrc"]; n != nil && !d.Gradient && n.Value != "D" {
		r.Warnf(n, "BiasSrc is ignored without Gradient")
	}
}

// checkRow warns of a row that can never be used. earlier has the rows so far, by their sizes as written.
func (r *reader) checkRow(n *yaml.Node, row Row, earlier map[string]Row) {
	for i, name := range []string{"M", "N", "batch", "K"} {
		if r.file.LibraryType == Range && row.UpTo[i] != Auto && row.UpTo[i] < row.Size[i] {
			r.Warnf(n, "the row holds no size: its least %s, %d, is above its greatest, %d", name, row.Size[i], row.UpTo[i])
		}
	}
	sizes := spelling(n.Content[0])
	if first, isRepeat := earlier[sizes]; !isRepeat {
		earlier[sizes] = row
	} else if first.Position != row.Position && !r.isClassic() { // classic logic lists the runners-up on purpose
		r.Warnf(n, "an earlier row gives %s to solution %d, which is chosen before this row's solution %d", sizes, first.Position, row.Position)
	}
}
