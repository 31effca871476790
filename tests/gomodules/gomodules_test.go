// Package gomodules_test checks that WORKSPACE builds get the Go modules that go.mod asks for.
package gomodules_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"rules_rocm/internal/testenv"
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
