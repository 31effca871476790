// Package gomodules_test checks that each version that is written in two files is the same in both.
package gomodules_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"rules_rocm/internal/testenv"
	"rules_rocm/internal/version"
)

func read(t *testing.T, name string) string {
	data, err := os.ReadFile(testenv.Built(t, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestTableMatchesGoMod(t *testing.T) {
	rows := regexp.MustCompile(`: "((\S+ \S+) h1:\S+)"`).FindAllStringSubmatch(read(t, "GO_MODULES"), -1)
	if len(rows) == 0 {
		t.Fatal("go_modules.bzl lists no module")
	}
	for _, row := range rows {
		if !strings.Contains(read(t, "GO_SUM"), row[1]) || !strings.Contains(read(t, "GO_MOD"), row[2]) {
			t.Errorf("go_modules.bzl has %q, and go.mod or go.sum differs", row[1])
		}
	}
}

func TestVersionsMatchTheModule(t *testing.T) {
	goVersion := regexp.MustCompile(`GO_VERSION = (".*")`).FindStringSubmatch(read(t, "GO_MODULES"))
	for _, line := range []string{`    version = "` + version.Release + `",`, "go_sdk.download(version = " + goVersion[1] + ")"} {
		if !strings.Contains(read(t, "MODULE"), "\n"+line+"\n") {
			t.Errorf("MODULE.bazel lacks the line %s", line)
		}
	}
}
