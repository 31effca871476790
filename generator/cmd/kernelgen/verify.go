package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"

	"rules_rocm/generator/internal/codeobject"
	"rules_rocm/generator/internal/host"
	"rules_rocm/generator/internal/host/hosts"
	"rules_rocm/launch"
)

// stamped gives a check the flag --stamp, since a Bazel action must have an output.
func stamped(flags *flag.FlagSet, check func(ctx context.Context, operands []string) error) action {
	stamp := flags.String("stamp", "", "an empty `file` to write on success")
	return func(ctx context.Context, _ console, operands []string) error {
		if err := check(ctx, operands); err != nil || *stamp == "" {
			return err
		}
		return os.WriteFile(*stamp, nil, 0o666)
	}
}

func verify(flags *flag.FlagSet) action {
	var chosen host.Contract
	hostFlag(flags, &chosen, "require all that this `host` does; by default, what the folder's own release does")
	return stamped(flags, func(ctx context.Context, operands []string) error { return hosts.Verify(ctx, chosen, operands[0]) })
}

func verifyManifest(flags *flag.FlagSet) action {
	return stamped(flags, func(_ context.Context, operands []string) error {
		manifest, err := launch.ReadManifest(operands[0])
		if err != nil {
			return err
		}
		code, err := codeobject.Open(operands[1])
		if err != nil {
			return err
		}
		for _, k := range manifest.Kernels {
			if !code.HasKernel(k.Name) {
				err = errors.Join(err, fmt.Errorf("%s names kernel %s, which %s lacks", operands[0], k.Name, operands[1]))
			}
		}
		return errors.Join(err, code.Close())
	})
}
