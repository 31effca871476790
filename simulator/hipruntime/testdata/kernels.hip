extern "C" __attribute__((global)) void scale(int *out, const int *in, short factor) {
  unsigned i = __builtin_amdgcn_workgroup_id_x() * 64 + __builtin_amdgcn_workitem_id_x();
  out[i] = in[i] * factor;
}
