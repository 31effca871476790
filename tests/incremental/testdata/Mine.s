// The least that links as a custom kernel. It is never run.
.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
.globl Mine
.type Mine,@function
.p2align 8
Mine: s_endpgm
.rodata
.p2align 6
.amdhsa_kernel Mine
  .amdhsa_accum_offset 4
  .amdhsa_next_free_sgpr 4
  .amdhsa_next_free_vgpr 4
.end_amdhsa_kernel
.amdgpu_metadata
---
custom.config: {InternalSupportParams: {KernArgsVersion: 2}}
amdhsa.version: [1, 2]
amdhsa.kernels:
  - {.name: Mine, .symbol: Mine.kd, .sgpr_count: 4, .vgpr_count: 4, .wavefront_size: 64, .max_flat_workgroup_size: 64,
     .kernarg_segment_size: 0, .kernarg_segment_align: 8, .group_segment_fixed_size: 0, .private_segment_fixed_size: 0}
...
.end_amdgpu_metadata
