package workspace

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rules_rocm/internal/testenv"
)

// An Action is one entry of Bazel's execution log: an action that ran, or came from a remote cache.
type Action struct {
	Mnemonic      string
	Runner        string
	CacheHit      bool
	ListedOutputs []string
	CommandArgs   []string
	Inputs        []struct {
		Path   string
		Digest struct{ Hash string }
	}
}

// Actions are those of our rules in one build.
type Actions []Action

// Build runs a build that must succeed.
func (w *Workspace) Build(tb testing.TB, args ...string) Actions {
	tb.Helper()
	log := filepath.Join(filepath.Dir(w.OutputBase), "actions.json")
	w.Run(tb, append([]string{"build", "--execution_log_json_file=" + log}, args...)...)
	file, err := os.Open(log)
	testenv.Must(tb, err)
	defer file.Close()
	var actions Actions
	for entries := json.NewDecoder(file); entries.More(); {
		var action Action
		testenv.Must(tb, entries.Decode(&action))
		if strings.HasPrefix(action.Mnemonic, "Rocm") {
			actions = append(actions, action)
		}
	}
	return actions
}

// Counts returns the number of actions by mnemonic.
func (as Actions) Counts() map[string]int {
	counts := map[string]int{}
	for _, a := range as {
		counts[a.Mnemonic]++
	}
	return counts
}

// Runners returns the number of actions by where they ran, such as "remote" or "remote cache hit".
func (as Actions) Runners() map[string]int {
	counts := map[string]int{}
	for _, a := range as {
		counts[a.Runner]++
	}
	return counts
}

// InputDigests returns, by base name, the digests that Bazel has for the inputs of the actions with a mnemonic.
func (as Actions) InputDigests(mnemonic string) map[string]string {
	digests := map[string]string{}
	for _, a := range as {
		for _, input := range a.Inputs {
			if a.Mnemonic == mnemonic {
				digests[filepath.Base(input.Path)] = input.Digest.Hash
			}
		}
	}
	return digests
}

// Outputs returns the sorted outputs of the actions with a mnemonic, as paths from the workspace.
func (as Actions) Outputs(mnemonic string) []string {
	var outputs []string
	for _, a := range as {
		for _, output := range a.ListedOutputs {
			if _, path, _ := strings.Cut(output, "/bin/"); a.Mnemonic == mnemonic {
				outputs = append(outputs, "bazel-bin/"+path)
			}
		}
	}
	slices.Sort(outputs)
	return outputs
}
