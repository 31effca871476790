"""The values of the attribute `host`."""

visibility("//rules/...")

DEFAULT_HOST = "hipblaslt-7.2"
HIPBLASLT_HOSTS = ["hipblaslt-7.1", DEFAULT_HOST, "hipblaslt-10.1"]
HOSTS = HIPBLASLT_HOSTS + ["rocblas"]
