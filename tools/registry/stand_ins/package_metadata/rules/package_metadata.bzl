"""Stands in for the licence metadata that Gazelle attaches to Go modules."""

def package_metadata(name, visibility = None, **_kwargs):
    # Without applicable_licenses the package's default would be this target itself.
    native.filegroup(name = name, visibility = visibility, applicable_licenses = [])
