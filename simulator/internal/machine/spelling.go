package machine

import (
	"regexp"
	"strings"
)

// RDNA 3 and 4 renamed many instructions. The tables use the older names, into which these turn the newer.
var (
	renamedParts = strings.NewReplacer(
		"_num_", "_",
		"s_and_not0_", "s_andn1_", "s_and_not1_", "s_andn2_", "s_or_not0_", "s_orn1_", "s_or_not1_", "s_orn2_",
		"s_add_co_ci_", "s_addc_", "s_sub_co_ci_", "s_subb_", "s_add_co_", "s_add_", "s_sub_co_", "s_sub_", "s_addk_co_", "s_addk_",
		"s_ctz_", "s_ff1_", "s_clz_i32_u", "s_flbit_i32_b", "s_cls_", "s_flbit_",
		"v_ctz_i32_", "v_ffbl_", "v_clz_i32_", "v_ffbh_", "v_cls_", "v_ffbh_", "v_mad_co_", "v_mad_", "v_dot2acc_", "v_dot2c_",
		"_cvt_pk_rtz_", "_cvt_pkrtz_", "v_cvt_floor_", "v_cvt_flr_", "v_cvt_nearest_", "v_cvt_rpi_", "v_mul_dx9_zero_", "v_mul_legacy_",
		"ds_load_2addr_stride64_", "ds_read2st64_", "ds_load_2addr_", "ds_read2_", "ds_load_", "ds_read_",
		"ds_store_2addr_stride64_", "ds_write2st64_", "ds_store_2addr_", "ds_write2_", "ds_store_", "ds_write_", "ds_storexchg_", "ds_wrxchg_",
	)
	halfTransfer  = regexp.MustCompile(`^(.*)(_d16(?:_hi)?)(_[bui]\d+)$`)
	integerAtomic = regexp.MustCompile(`^(.*_atomic_)([a-z]+)_([bui])(32|64)$`)
)

// olderName returns the name by which the tables know an instruction.
func olderName(name string) string {
	name = renamedParts.Replace(name)
	if strings.Contains(name, "_d16") {
		return halfTransfer.ReplaceAllString(name, "$1$3$2")
	}
	if !strings.Contains(name, "_atomic_") {
		return name
	}
	parts := integerAtomic.FindStringSubmatch(name)
	if parts == nil {
		return name
	}
	operation := parts[2]
	if operation == "min" || operation == "max" {
		operation = strings.Replace(parts[3], "i", "s", 1) + operation
	}
	if parts[4] == "64" {
		operation += "_x2"
	}
	return parts[1] + operation
}
