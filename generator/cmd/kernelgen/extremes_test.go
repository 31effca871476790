package main

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"rules_rocm/generator/internal/host/hosts"
	"rules_rocm/generator/internal/logic"
	"rules_rocm/generator/internal/plan"
	"rules_rocm/generator/internal/target"
	"rules_rocm/internal/testenv"
)

var extremeRounds = flag.Int("extremes", 300, "how many solutions with extreme values to plan")

// Whatever the reader lets through must end in a kernel or a located refusal.
func TestExtremeValuesNeverCrash(t *testing.T) {
	random := rand.New(rand.NewPCG(8, 8))
	pick := func(choices string) string {
		all := strings.Split(choices, "|")
		return all[random.IntN(len(all))]
	}
	const numbers = "-1|0|1|1|2|3|4|7|16|32|64|1024|4096"
	keys := func(parameters []logic.Parameter, count int, values string) string {
		chosen := map[string]bool{"DataType": true, "ComputeDataType": true, "MatrixInstruction": true}
		var text string
		for count > 0 {
			if p := parameters[random.IntN(len(parameters))]; p.Class == logic.Honoured && !chosen[p.Key] {
				chosen[p.Key], count, text = true, count-1, text+", "+p.Key+": "+pick(values)
			}
		}
		return text
	}
	built := 0
	for range *extremeRounds {
		id := target.ID{Arch: pick(strings.Join(target.Supported(), "|"))}
		types, shape, _ := strings.Cut(pick("H, ComputeDataType: S/16, 16, 16, 1|B, ComputeDataType: S/32, 32, 4, 2|S/16, 16, 4, 1|D/16, 16, 4, 1|I8, ComputeDataType: I/16, 16, 32, 1|H, ComputeDataType: S/4, 4, 4, 16"), "/")
		const factors = "1|1|1|1|1|2|2|3|5|1024"
		instruction := fmt.Sprintf("%s, %s, %s, %s, %s, %s", shape, pick("1|2|3"), pick(factors), pick(factors), pick(factors), pick(factors))
		text := fmt.Sprintf("{ArchitectureName: %s, LibraryType: FreeSize, ProblemType: {DataType: %s%s}, Solutions: [{MatrixInstruction: [%s]%s}]}",
			id, types, keys(logic.ProblemParameters, random.IntN(3), "0|1|1|1|"+numbers), pick(instruction+"|"+instruction+"|"), keys(logic.SolutionParameters, random.IntN(4), numbers))
		func() {
			defer func() {
				if cause := recover(); cause != nil {
					t.Errorf("%v\n%s", cause, text)
				}
			}()
			file, err := logic.Parse("f", []byte(text), logic.Options{})
			testenv.Must(t, err)
			if _, err := plan.ExpandFile(file, id, plan.Options{Host: hosts.Default, Thorough: true}); err == nil {
				built++
			} else if !strings.HasPrefix(err.Error(), "f:1:") {
				t.Errorf("%v has no place\n%s", err, text)
			}
		}()
	}
	if built < *extremeRounds/20 {
		t.Errorf("only %d solutions were built, so the values are too extreme to test much", built)
	}
}
