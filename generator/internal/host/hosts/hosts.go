// Package hosts is the table of hosts, and does for a whole folder what each does for its own files.
package hosts

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"rules_rocm/generator/internal/abi"
	"rules_rocm/generator/internal/host"
	"rules_rocm/generator/internal/host/hipblaslt"
	"rules_rocm/generator/internal/host/hipblaslt/catalog"
	"rules_rocm/generator/internal/host/manifest"
	"rules_rocm/generator/internal/host/rocblas"
	"rules_rocm/generator/internal/library"
	"rules_rocm/generator/internal/logic"
	"rules_rocm/generator/internal/target"
)

// Default is the host of a build that names none.
var Default host.Contract = hipblaslt.Release72

var selectable = []host.Contract{hipblaslt.Release71, hipblaslt.Release72, hipblaslt.Release101, rocblas.Host{}}

// Manifest launches the kernels of a dialect that the chosen host does not serve, and those of a kernel library.
var Manifest host.Contract = manifest.Host{}

// Names lists the hosts that a user can choose.
func Names() (names []string) {
	for _, h := range selectable {
		names = append(names, h.Name())
	}
	return names
}

// Lookup finds a host by its name.
func Lookup(name string) (host.Contract, error) {
	if i := slices.Index(Names(), name); i >= 0 {
		return selectable[i], nil
	}
	return nil, fmt.Errorf("host %q is not supported; the hosts are %s", name, strings.Join(Names(), ", "))
}

// For gives the host that takes a file of a dialect, in a library for the chosen one.
func For(chosen host.Contract, dialect logic.Dialect) host.Contract {
	if chosen.Serves(dialect) {
		return chosen
	}
	return Manifest
}

// CheckDialect refuses files whose helpers would have the names of the chosen host's, and other arguments.
func CheckDialect(chosen host.Contract, dialect logic.Dialect) error {
	if For(chosen, dialect).Layout() != chosen.Layout() {
		return fmt.Errorf("classic logic cannot be in a library for %s, whose helper kernels take other arguments: "+
			"give it a library of its own, with the default host", chosen.Name())
	}
	return nil
}

// Layout finds the argument layout that a stored kernel spec names.
func Layout(id string) (*abi.Layout, error) {
	for _, h := range selectable {
		if h.Layout().ID == id {
			return h.Layout(), nil
		}
	}
	return nil, fmt.Errorf("no host has the argument layout %q", id)
}

// Arrange settles where every solution of a library goes. If base is not empty, the library overlays the one there.
func Arrange(ctx context.Context, inputs []library.Input, base string) (*library.Library, error) {
	l, err := library.Gather(ctx, inputs, base)
	if err != nil {
		return nil, err
	}
	chosen, err := Lookup(l.Host)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(chosen.Arrange(ctx, l), Manifest.Arrange(ctx, l)); err != nil {
		return nil, err
	}
	// Each architecture may have indices of its own.
	byIndex := func(parts []*library.Part) []*library.Part {
		return slices.SortedFunc(slices.Values(parts), func(a, b *library.Part) int {
			return cmp.Or(cmp.Compare(a.Target.Arch, b.Target.Arch), a.FirstIndex-b.FirstIndex)
		})
	}
	l.Parts = append(byIndex(l.PartsBy(chosen.Name())), byIndex(l.PartsBy(Manifest.Name()))...)
	return l, nil
}

// Write fills dir with an arranged library.
func Write(ctx context.Context, l *library.Library, dir string, helpers map[target.ID]string) error {
	chosen, err := Lookup(l.Host)
	if err := errors.Join(err, os.MkdirAll(dir, 0o777)); err != nil {
		return err
	}
	helpers = maps.Clone(helpers)
	maps.DeleteFunc(helpers, func(id target.ID, _ string) bool { return l.Skips(id) })
	helpers = l.ByDevice(helpers)
	return errors.Join(chosen.Write(ctx, l, dir, helpers), Manifest.Write(ctx, l, dir, helpers))
}

// Verify checks a folder for a host. With nil it takes the release that the folder's oldest catalog is for,
// as suits a folder from an earlier build, or one that holds a base's files.
func Verify(ctx context.Context, chosen host.Contract, dir string) error {
	if _, err := Survey(ctx, dir); err != nil {
		return err
	}
	if chosen == nil && rocblas.Loads(dir) {
		chosen = rocblas.Host{}
	} else if chosen == nil {
		release, _ := hipblaslt.ReleaseOf(dir) // Verify says what is wrong with a folder of no release
		chosen = cmp.Or(release, hipblaslt.Release71)
	}
	return errors.Join(chosen.Verify(ctx, dir), Manifest.Verify(ctx, dir))
}

// Survey lists the catalogs in dir. It fails unless they, or launch manifests, have some solutions.
func Survey(ctx context.Context, dir string) (catalog.Survey, error) {
	survey, err := catalog.SurveyOf(ctx, dir)
	if err != nil || len(survey.Parts) > 0 {
		return survey, err
	}
	if manifests, _ := manifest.Paths(dir); len(manifests) == 0 {
		return survey, fmt.Errorf("%s has no master catalog (%s) that names any solutions", dir, catalog.MasterFile("<arch>"))
	}
	return survey, nil
}
