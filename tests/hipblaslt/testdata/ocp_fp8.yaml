# hipblaslt-test cases for gfx950's OCP fp8 and bf8, which AMD's October 2024 suite lacks.
include: hipblaslt_common.yaml

Definitions:
  - &ocp_case
    function: matmul
    compute_type: c_f32_r
    scale_type: f32_r
    a_type: [f8_ocp_r, bf8_ocp_r]
    b_type: [f8_ocp_r, bf8_ocp_r]
    transA: [N, T]
    transB: [N, T]
    matrix_size:
      - {M: 1, N: 3, K: 1}
      - {M: 67, N: 130, K: 127}
      - {M: 128, N: 64, K: 384}
    beta: [0, 2]
    scaleA: [0, 1]
    scaleB: [0, 1]
    bias_vector: [false, true]

Tests:
  - <<: *ocp_case
    name: ocp_to_wide
    precision:
      - {c_type: f32_r, d_type: f32_r}
      - {c_type: f16_r, d_type: f16_r}
      - {c_type: bf16_r, d_type: bf16_r}
  - <<: *ocp_case
    name: ocp_to_ocp
    precision:
      - {c_type: f8_ocp_r, d_type: f8_ocp_r}
      - {c_type: bf8_ocp_r, d_type: bf8_ocp_r}
    activation_type: [none, relu]
