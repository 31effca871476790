package hipblaslt

import (
	"fmt"
	"strings"
)

// A Release is a version of hipBLASLt as Debian builds it. These facts come from its binaries, and not from the generator.
type Release struct {
	Version string
	// Variable is the environment variable that names its install.
	Variable string
	// library is the file that tells its install from another release's.
	library string
	// newMembers are the members of hipblaslt-test's record that the oldest release lacks.
	newMembers []string
	// HasTestData is set if Debian ships hipblaslt-test's cases.
	HasTestData bool
}

// Releases lists those that can judge a library, oldest first.
var Releases = []Release{
	{Version: "7.1.1", Variable: "RULES_ROCM_HIPBLASLT", library: "libhipblaslt.so.1.1"},
	{Version: "7.2.4", Variable: "RULES_ROCM_HIPBLASLT_7_2", library: "libhipblaslt.so.1.2", newMembers: []string{"dump_matrix"}, HasTestData: true},
}

// FindRelease returns the release with a version such as "7.2.4" or "7.2".
func FindRelease(version string) (Release, error) {
	var known []string
	for _, r := range Releases {
		if version == r.Version || version == r.Version[:strings.LastIndex(r.Version, ".")] {
			return r, nil
		}
		known = append(known, r.Version)
	}
	return Release{}, fmt.Errorf("there is no release %q: choose %s", version, strings.Join(known, " or "))
}
