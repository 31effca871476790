package rocblas

import "strings"

// A Release is one of Debian's builds of rocBLAS, with its clients.
type Release struct {
	Version string
	// Variable is the environment variable that names its install.
	Variable string

	// major is the number in the names of its packages and of its shared library.
	major int
	// shippedProcessor is whose build of rocBLAS's own kernels runs on a target for which Debian has none.
	shippedProcessor string
	// members are those of rocblas-test's structure Arguments, in order. Their places come from the data file's signature.
	members []string
}

// The releases that judge.
var (
	Release64 = Release{"6.4.4", "RULES_ROCM_ROCBLAS_6_4", 4, "gfx90a", arguments("scan", "compute_type composite_compute_type")}
	Release72 = Release{"7.2.4", "RULES_ROCM_ROCBLAS", 5, "gfx942", arguments("scan scan2", "compute_type")}
)

func arguments(scans, computeTypes string) []string {
	return strings.Fields(`function name category known_bug_platforms alpha alphai beta betai
		stride_a stride_b stride_c stride_d stride_x stride_y user_allocated_workspace M N K KL KU lda ldb ldc ldd incx incy
		batch_count ` + scans + ` iters cold_iters algo solution_index geam_ex_op flags a_type b_type c_type d_type ` + computeTypes + `
		initialization atomics_mode os_flags gpu_arch api pad math_mode flush_batch_count flush_memory_size threads streams
		devices norm_check unit_check res_check timing transA transB side uplo diag pointer_mode_host pointer_mode_device
		stochastic_rounding c_noalias_d outofplace HMM graph_test repeatability_check use_hipblaslt cleanup`)
}
