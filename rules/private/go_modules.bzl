"""The Go that the rules' programs are built with, and the modules that they need. A test compares those with go.sum."""

visibility(["//rules/...", "//tools/go"])

GO_VERSION = "1.26.8"

# By repository name, the module's line of go.sum.
GO_MODULES = {
    "com_github_klauspost_compress": "github.com/klauspost/compress v1.20.5 h1:rJj5VjH4xQxbnLphg6eqUcDxRFCw1jpMdDY9qXlrwSs=",
    "com_github_vmihailenco_msgpack_v5": "github.com/vmihailenco/msgpack/v5 v5.4.1 h1:cQriyiUvjTwOHg8QZaPihLWeRAAVoCpE00IUPn0Bjt8=",
    "com_github_vmihailenco_tagparser_v2": "github.com/vmihailenco/tagparser/v2 v2.0.0 h1:y09buUbR+b5aycVFQs/g70pqKVZNBmxwAhO7/IwNM9g=",
    "com_github_x448_float16": "github.com/x448/float16 v0.8.4 h1:qLwI1I70+NjRFUR3zs1JPUCgaCXSh3SW62uAKT1mSBM=",
    "in_gopkg_yaml_v3": "gopkg.in/yaml.v3 v3.0.1 h1:fxVm/GzAzEWqLHuvctI91KS9hhNmmWOoWu0XTYJS7CA=",
    "org_golang_x_sync": "golang.org/x/sync v0.25.0 h1:dJnifr0nMV8/SBnBvdo4eSGGnrc3O4FFx6IqvtLcmRs=",
    "org_golang_x_sys": "golang.org/x/sys v0.50.0 h1:dkKZEFTEKaLr1sjhs0WiKqoi8Jj5nHbS3Njmx1UoMJs=",
}
