// Adds INCREMENT to one word per work-item, for one workgroup.
.include "increment.inc"

.text
.protected increment
.globl increment
.p2align 8
.type increment,@function
increment:
  s_load_dwordx2 s[2:3], s[0:1], 0
  v_lshlrev_b32 v0, 2, v0
  s_waitcnt lgkmcnt(0)
  global_load_dword v1, v0, s[2:3]
  s_waitcnt vmcnt(0)
  v_add_u32 v1, INCREMENT, v1
  global_store_dword v0, v1, s[2:3]
  s_endpgm
.size increment, .-increment

.rodata
.p2align 6
.amdhsa_kernel increment
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_kernarg_size 8
  .amdhsa_next_free_vgpr 4
  .amdhsa_next_free_sgpr 4
  .amdhsa_accum_offset 4
.end_amdhsa_kernel

.amdgpu_metadata
amdhsa.version:
  - 1
  - 0
amdhsa.kernels:
  - .name: increment
    .symbol: increment.kd
    .args: [{.offset: 0, .size: 8, .value_kind: global_buffer, .address_space: global}]
    .kernarg_segment_size: 8
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 0
    .private_segment_fixed_size: 0
    .wavefront_size: 64
    .sgpr_count: 4
    .vgpr_count: 4
    .max_flat_workgroup_size: 1024
.end_amdgpu_metadata
