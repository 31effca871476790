package hipblaslt_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"rules_rocm/internal/testenv"
	"rules_rocm/simulator/hipblaslt"
	"rules_rocm/simulator/hipruntime"
)

func writeFile(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	testenv.Must(t, os.WriteFile(path, []byte(text), 0o644))
	return path
}

// dryLaunches runs a client without running its kernels, and returns the launches of the library's.
func dryLaunches(t *testing.T, host hipblaslt.Host, input, program string, args ...string) []hipruntime.Launch {
	t.Helper()
	host.Options.DryRun = true
	launches := traceLibrary(&host)
	cmd := host.Command(program, args...)
	var output strings.Builder
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(input), &output, &output
	if err := host.Run(cmd); err != nil && !strings.Contains(strings.ToLower(output.String()), "no solution") {
		t.Fatalf("%v\n%s", err, &output)
	}
	return *launches
}

// The numerical tests try both sides of each bound on a model of the host. This shows that the host reads the predicates as the model does.
func TestTheHostKeepsToTheBounds(t *testing.T) {
	var files []string
	for i, solution := range []string{"MIWaveGroup: [4, 2]", "MIWaveGroup: [2, 2], StreamK: 3", "MIWaveGroup: [4, 4]", "MIWaveGroup: [1, 1], StreamK: 1"} {
		files = append(files, writeFile(t, fmt.Sprint(i, ".yaml"), fmt.Sprintf(`{ArchitectureName: gfx942, LibraryType: FreeSize,
			ProblemType: {DataType: H, ComputeDataType: S, TransposeA: %t, TransposeB: %t},
			Solutions: [{MatrixInstruction: [16, 16, 16, 1], MIWaveTile: [1, 1], DepthU: 32, %s}]}`, i >= 2, i%2 == 1, solution)))
	}
	library := createLibrary(t, "gfx942", files)
	onEachRelease(t, func(t *testing.T, version string) {
		host := simulated(t, version, "gfx942", library)
		program := buildProbe(t, host.Install)
		// Each is the transposes, then M and N, the greatest batch, and K.
		for _, c := range []struct {
			before string
			batch  int
			k      int
		}{{"0 0 0 1 1", 1<<23 - 1, 1}, {"0 1 0 1 1", 1<<24 - 1, 1}, {"1 0 0 65 1", 1 << 24 / 9, 1}, {"1 1 0 1 1", 1 << 21, 127 * 8 * 32}} {
			for batch, want := range map[int]bool{c.batch: true, c.batch + 1: false} {
				problem := fmt.Sprintf("2 %s %d %d -1\n", c.before, batch, c.k)
				if launches := dryLaunches(t, host, problem, program); (len(launches) > 0) != want {
					t.Errorf("%q gives %d launches", problem, len(launches))
				}
			}
		}
		// 7.2.4 counts only the columns that exist, and a kernel works out the offsets of all 32 of B's.
		for ldb, want := range map[int]bool{1<<26 - 1: true, 1 << 26: false} {
			args := strings.Fields(fmt.Sprint("-r f16_r -m 1 -n 1 -k 1 -i 1 -j 0 --api_method cpp --stride_b 1 --ldb ", ldb))
			if launches := dryLaunches(t, host, "", host.Install.BenchProgram(), args...); (len(launches) > 0) != want {
				t.Errorf("ldb %d gives %d launches", ldb, len(launches))
			}
		}
		const most = 1 << 32 / 512 / 16383
		for arguments, want := range map[string]bool{
			fmt.Sprint("--splitk 2 --batch_count ", most): true, fmt.Sprint("--splitk 2 --batch_count ", most+1): false, fmt.Sprint("--splitk 1 --batch_count ", most+1): true,
		} {
			args := strings.Fields("-r f16_r -m 1 -n 1 -k 64 -i 1 -j 0 --api_method cpp " + arguments)
			if launches := dryLaunches(t, host, "", host.Install.BenchProgram(), args...); (len(launches) > 0) != want {
				t.Errorf("%s gives %d launches", arguments, len(launches))
			}
		}
	})
}

func TestTheHostKeepsAHandWrittenKernelsPromises(t *testing.T) {
	library := createLibrary(t, "gfx942", []string{"testdata/custom/logic.yaml"}, "--custom-kernel=testdata/custom")
	onEachRelease(t, func(t *testing.T, version string) {
		host := simulated(t, version, "gfx942", library)
		for arguments, want := range map[string]bool{
			"-m 64 -k 256 --beta 0": true, "-m 100 -k 256 --beta 0": false, "-m 64 -k 70 --beta 0": false, "-m 64 -k 256 --beta 2": false,
		} {
			args := strings.Fields("-r f16_r --transA T --transB T -n 64 -i 1 -j 0 --api_method cpp " + arguments)
			if launches := dryLaunches(t, host, "", host.Install.BenchProgram(), args...); (len(launches) > 0) != want {
				t.Errorf("%s gives %d launches", arguments, len(launches))
			}
		}
	})
}

func TestGridsOfTwoFilesChooseAsOne(t *testing.T) {
	for _, folder := range []string{"one", "two"} {
		files, err := filepath.Glob("testdata/grids/" + folder + "/*.yaml")
		testenv.Must(t, err)
		library := createLibrary(t, "gfx942", files)
		onEachRelease(t, func(t *testing.T, version string) {
			host := simulated(t, version, "gfx942", library)
			for size, want := range map[string]string{"-m 64 -n 64 -k 64": "MT64x64", "-m 64 -n 64 -k 256": "MT32x32"} {
				launches := bench(t, host, "-r f16_r --api_method cpp "+size)
				if got := regexp.MustCompile(`MT\d+x\d+`).FindString(launches[0].Kernel); got != want {
					t.Errorf("%s, %s: got %s, want %s", folder, size, got, want)
				}
			}
		})
	}
}
