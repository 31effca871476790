mac_m: 64
mac_n: 64
mac_k: 8
wave_m: 32
wave_n: 32
wave_k: 8
wave_b: 1
workgroup_size_x: 128
workgroup_size_y: 2
prefetch: true
prefetchInFlight: 2
padLDS_A: [-1, -1]
padLDS_B: [-1, -1]
types:
  trans_A: N
  trans_B: T
  type_A: half
  type_B: half
  type_C: half
  type_D: half
  type_acc: float
