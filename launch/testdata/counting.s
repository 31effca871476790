// count sets data[i] to start + i; scale multiplies data[i] by factor.
.macro begin name
  .rodata
  .p2align 6
  .amdhsa_kernel \name
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_kernarg_size 12
    .amdhsa_next_free_vgpr 4
    .amdhsa_next_free_sgpr 8
    .amdhsa_accum_offset 4
  .end_amdhsa_kernel
  .text
  .globl \name
  .type \name, @function
  .p2align 8
\name:
  s_load_dwordx2 s[4:5], s[0:1], 0
  s_load_dword s6, s[0:1], 8
  v_lshl_or_b32 v0, s2, 6, v0
  v_lshlrev_b32 v1, 2, v0
  s_waitcnt lgkmcnt(0)
.endm

.macro finish name
  global_store_dword v1, v2, s[4:5]
  s_endpgm
  .size \name, . - \name
.endm

begin count
  v_add_u32 v2, s6, v0
finish count

begin scale
  global_load_dword v2, v1, s[4:5]
  s_waitcnt vmcnt(0)
  v_mul_lo_u32 v2, s6, v2
finish scale

.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
  - {.name: count, .symbol: count.kd, .kernarg_segment_size: 12, .kernarg_segment_align: 8, .group_segment_fixed_size: 0,
     .private_segment_fixed_size: 0, .wavefront_size: 64, .sgpr_count: 8, .vgpr_count: 4, .max_flat_workgroup_size: 64,
     .args: [{.offset: 0, .size: 12, .value_kind: by_value}]}
  - {.name: scale, .symbol: scale.kd, .kernarg_segment_size: 12, .kernarg_segment_align: 8, .group_segment_fixed_size: 0,
     .private_segment_fixed_size: 0, .wavefront_size: 64, .sgpr_count: 8, .vgpr_count: 4, .max_flat_workgroup_size: 64,
     .args: [{.offset: 0, .size: 12, .value_kind: by_value}]}
.end_amdgpu_metadata
