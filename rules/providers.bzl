"""What the rules give to rules of your own. `rocm_library` and `rocm_kernel_library` also give `CcInfo`."""

load(
    "//rules/private:providers.bzl",
    _RocmCodeObjectInfo = "RocmCodeObjectInfo",
    _RocmKernelLibraryInfo = "RocmKernelLibraryInfo",
    _TensileLibraryInfo = "TensileLibraryInfo",
)
load("//rules/private:target_id.bzl", _TargetsInfo = "TargetsInfo")

RocmCodeObjectInfo = _RocmCodeObjectInfo
RocmKernelLibraryInfo = _RocmKernelLibraryInfo
TargetsInfo = _TargetsInfo
TensileLibraryInfo = _TensileLibraryInfo
