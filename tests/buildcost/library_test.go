package buildcost_test

import (
	"bytes"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"rules_rocm/internal/testenv"
	"rules_rocm/tests/internal/workspace"
)

// A library is a folder of logic that the rule has built, in a workspace of its own.
type library struct {
	w     *workspace.Workspace
	files map[string]string // the names of the logic files, by their text

	coldSeconds      float64 // of CPU, with the start of Bazel's server
	largestActionMB  float64
	outputKBOfKernel float64
}

// buildCold copies the logic into one package, has Gazelle fit the shard counts, and builds it.
func buildCold(b *testing.B, w *workspace.Workspace, logicDir string) *library {
	l := &library{w: w, files: map[string]string{}}
	workspace.EachFile(b, logicDir, func(name string, data []byte) {
		l.files[string(data)] = strings.ReplaceAll(name, "/", "_")
		l.w.Write(b, "logic/"+l.files[string(data)], string(data))
	})
	workspace.Output(b, exec.Command(testenv.Built(b, "GAZELLE"), "-repo_root="+l.w.Dir, l.w.Path("logic")))
	l.w.Replace(b, "logic/BUILD.bazel", "targets =", "omit_missing_custom_kernels = True, targets =")

	server := process(l.w.ServerPID(b))
	startUp, stopWatching := server.cpu(b), server.watchMemory()
	l.coldSeconds = (startUp + spend(b, server, func() { l.build(b) })).Seconds()
	l.largestActionMB = float64(stopWatching()) / 1e6

	size, kernels := 0, 0
	workspace.EachFile(b, l.w.Path("bazel-bin/logic"), func(name string, data []byte) {
		if filepath.Ext(name) != ".spare" { // a hard link to a file of the folder
			size += len(data)
		}
		if strings.HasPrefix(filepath.Base(name), "shard") && filepath.Ext(name) == ".s" {
			kernels += bytes.Count(data, []byte(".end_amdhsa_kernel"))
		}
	})
	l.outputKBOfKernel = float64(size) / float64(kernels) / 1e3
	return l
}

// build returns the wall seconds of a build.
func (l *library) build(b *testing.B) float64 {
	start := time.Now()
	l.w.Run(b, "build", "//logic:gfx942")
	return time.Since(start).Seconds()
}

// restore undoes the edits to the file that started with a text, and builds.
func (l *library) restore(b *testing.B, text string) {
	l.w.Write(b, "logic/"+l.files[text], text)
	l.build(b)
}

// largestFile returns the text that the largest logic file started with.
func (l *library) largestFile() (largest string) {
	for text := range l.files {
		if len(text) > len(largest) {
			largest = text
		}
	}
	return largest
}

// edit changes one more solution of the file that started with a text, and returns the wall seconds of the build.
func (l *library) edit(b *testing.B, text string) float64 {
	// Bazel's execution log would show that a kernel changed, but writing it adds a quarter to the time.
	codeObject := "bazel-bin/logic/_gfx942/gfx942/package/" + l.files[text] + "/kernels.co"
	before := l.w.Read(b, codeObject)
	l.w.Replace(b, "logic/"+l.files[text], "PrefetchGlobalRead: 2", "PrefetchGlobalRead: 1")
	seconds := l.build(b)
	if l.w.Read(b, codeObject) == before {
		b.Fatal("the edit changed no kernel")
	}
	return seconds
}
