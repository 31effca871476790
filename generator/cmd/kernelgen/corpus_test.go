package main

import (
	"regexp"
	"strings"
	"testing"

	"rules_rocm/internal/testenv"
)

// Shipped files must pass without a warning; a refusal must be one of the few that the manual lists.
func TestCheckOfShippedLogic(t *testing.T) {
	var output strings.Builder
	run(t.Context(), console{&output, &output}, []string{"check", testenv.Data(t, "corpus")})
	allowed := regexp.MustCompile(`\(source kernels\); skip_unsupported|the custom kernel is missing|target gfx(906|1[12]\d\d) is not supported`)
	if output.Len() == 0 {
		t.Error("no output")
	}
	for line := range strings.Lines(output.String()) {
		if !allowed.MatchString(strings.TrimSpace(line)) {
			t.Error(line)
		}
	}
}
