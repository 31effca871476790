package gazelle_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/bazelbuild/bazel-gazelle/testtools"

	"rules_rocm/internal/logictest"
	"rules_rocm/internal/testenv"
)

const load = `load("@rules_rocm//rules:defs.bzl", "tensile_library")` + "\n\n"

var (
	small    = logictest.File{Solutions: 2}.String()
	medium   = logictest.File{Solutions: 60}.String()
	large    = logictest.File{Solutions: 100}.String()
	gfx90a   = logictest.File{Architecture: "gfx90a", Solutions: 60}.String()
	fallback = logictest.File{Architecture: "fallback", Solutions: 60}.String()
)

const globbed = load + `tensile_library(
    name = "all",
    srcs = glob(["**/*.yaml"]),
)
`

var cases = []struct {
	name  string
	files map[string]string
	want  map[string]string // "" for a file that must not exist
}{{
	name: "a library per architecture",
	files: map[string]string{
		"small.yaml": small, "medium.yaml": medium, "large.yaml": large, "gfx942_by_name_only.yaml": gfx90a,
		"deployment.yaml": "kind: Deployment\n", "template.yaml": "{{ not: yaml", "config/app.json": "[1, 2]",
	},
	want: map[string]string{"config/BUILD.bazel": "", "BUILD.bazel": load + `tensile_library(
    name = "gfx90a",
    srcs = ["gfx942_by_name_only.yaml"],
    targets = ["gfx90a"],
    visibility = ["//visibility:public"],
)

tensile_library(
    name = "gfx942",
    srcs = [
        "large.yaml",
        "medium.yaml",
        "small.yaml",
    ],
    shards_by_src = {
        "large.yaml": "8",
        "small.yaml": "1",
    },
    targets = ["gfx942"],
    visibility = ["//visibility:public"],
)
`},
}, {
	name: "hand edits stay",
	files: map[string]string{
		"grown.yaml": large, "pinned.yaml": small, "new.yaml": medium, "broken.yaml": "Solutions: [", "apart.yaml": small,
		"BUILD.bazel": load + `# Tuned for serving.
tensile_library(
    name = "serving",
    srcs = [
        "broken.yaml",
        "deleted.yaml",
        "grown.yaml",  # The main table.
        "pinned.yaml",
        "//other:logic",
    ],
    shards_by_src = {
        "deleted.yaml": "2",
        "grown.yaml": "1",
        "pinned.yaml": "3",  # keep
    },
    targets = ["gfx942:xnack-"],
    deps = ["//base"],
)

tensile_library(
    name = "apart",
    srcs = ["apart.yaml"],
    shards = 2,
)
`},
	want: map[string]string{"BUILD.bazel": load + `# Tuned for serving.
tensile_library(
    name = "serving",
    srcs = [
        "broken.yaml",
        "grown.yaml",  # The main table.
        "new.yaml",
        "pinned.yaml",
        "//other:logic",
    ],
    shards_by_src = {
        "grown.yaml": "8",
        "pinned.yaml": "3",  # keep
    },
    targets = ["gfx942:xnack-"],
    deps = ["//base"],
)

tensile_library(
    name = "apart",
    srcs = ["apart.yaml"],
    shards = 2,
)
`},
}, {
	name: "a file changes its architecture",
	files: map[string]string{"a.yaml": gfx90a, "BUILD.bazel": load + `tensile_library(
    name = "gfx942",
    srcs = ["a.yaml"],
    shards_by_src = {"a.yaml": "1"},
    targets = ["gfx942"],
)
`},
	want: map[string]string{"BUILD.bazel": load + `tensile_library(
    name = "gfx90a",
    srcs = ["a.yaml"],
    targets = ["gfx90a"],
    visibility = ["//visibility:public"],
)
`},
}, {
	name:  "a sibling keeps the logic that it borrows",
	files: map[string]string{"a.yaml": gfx90a, "BUILD.bazel": load + borrower},
	want:  map[string]string{"BUILD.bazel": load + borrower},
}, {
	name: "rocBLAS and its fallback logic",
	files: map[string]string{
		"BUILD.bazel": "# gazelle:rocm_host rocblas\n", "tuned/a.yaml": medium, "tuned/any.yaml": fallback, "hip/any.yaml": fallback,
	},
	want: map[string]string{"tuned/BUILD.bazel": load + `tensile_library(
    name = "gfx942",
    srcs = [
        "a.yaml",
        "any.yaml",
    ],
    host = "rocblas",
    targets = ["gfx942"],
    visibility = ["//visibility:public"],
)
`, "hip/BUILD.bazel": load + `tensile_library(
    name = "fallback",
    srcs = ["any.yaml"],
    host = "rocblas",
    visibility = ["//visibility:public"],
)
`},
}, {
	name:  "a glob keeps its files",
	files: map[string]string{"BUILD.bazel": globbed, "a.yaml": small, "Equality/b.yaml": small},
	want:  map[string]string{"BUILD.bazel": globbed, "Equality/BUILD.bazel": ""},
}, {
	name:  "awkward names",
	files: map[string]string{`") + fail(".yaml`: medium, "@home.yaml": medium, "a:b.yaml": medium, "gfx942/README": ""},
	want: map[string]string{"BUILD.bazel": load + `tensile_library(
    name = "gfx942_library",
    srcs = [
        "\") + fail(\".yaml",
        ":@home.yaml",
    ],
    targets = ["gfx942"],
    visibility = ["//visibility:public"],
)
`},
}}

func TestBuildFiles(t *testing.T) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			files := []testtools.FileSpec{{Path: "MODULE.bazel"}}
			for path, text := range c.files {
				files = append(files, testtools.FileSpec{Path: path, Content: text})
			}
			var want []testtools.FileSpec
			for path, text := range c.want {
				want = append(want, testtools.FileSpec{Path: path, Content: text, NotExist: text == ""})
			}
			dir, remove := testtools.CreateFiles(t, files)
			defer remove()
			// The second run must change nothing.
			for range 2 {
				gazelle := exec.Command(testenv.Built(t, "GAZELLE"))
				gazelle.Dir = dir
				output, err := gazelle.CombinedOutput()
				if err != nil || strings.Contains(string(output), "could not merge") {
					t.Fatalf("gazelle: %v\n%s", err, output)
				}
				testtools.CheckFiles(t, dir, want)
			}
		})
	}
}

const borrower = `tensile_library(
    name = "gfx942",
    srcs = ["a.yaml"],
    logic_from = {"gfx942": "gfx90a"},
    targets = ["gfx942"],
)
`
