"""Finds a library for hipBLASLt, and a kernel of its own, among its runfiles."""

import ctypes
import os

from python.runfiles import runfiles

FILES = runfiles.Create()


def use_library():
    """Call this before importing torch, or anything else that starts hipBLASLt."""
    folder = FILES.Rlocation("runfiles_example/gemms")
    os.environ["HIPBLASLT_TENSILE_LIBPATH"] = folder
    return sorted(os.listdir(folder))


def saxpy(a, x, y):
    """Returns a * x + y, for lists of at most 256 numbers, from the GPU."""
    hip = ctypes.CDLL(FILES.Rlocation(os.environ["HIP_RUNTIME"]))

    def call(name, *arguments):
        status = getattr(hip, name)(*arguments)
        if status:
            raise RuntimeError(f"{name} returned {status}")

    def shared(values):
        pointer = ctypes.POINTER(ctypes.c_float)()
        call("hipHostMalloc", ctypes.byref(pointer), ctypes.c_size_t(4 * len(values)), 0)
        for i, value in enumerate(values):
            pointer[i] = value
        return pointer

    module, kernel = ctypes.c_void_p(), ctypes.c_void_p()
    call("hipModuleLoad", ctypes.byref(module), FILES.Rlocation("runfiles_example/saxpy_gfx942.co").encode())
    call("hipModuleGetFunction", ctypes.byref(kernel), module, b"saxpy")
    result = shared(y)
    arguments = [ctypes.c_uint(len(x)), ctypes.c_float(a), shared(x), result]
    addresses = (ctypes.c_void_p * len(arguments))(*map(ctypes.addressof, arguments))
    call("hipModuleLaunchKernel", kernel, 1, 1, 1, 256, 1, 1, 0, None, addresses, None)
    call("hipDeviceSynchronize")
    return result[: len(y)]


if __name__ == "__main__":
    print("hipBLASLt will load:", *use_library())
    print("saxpy gives", saxpy(2, [1, 2, 3], [10, 20, 30]))
