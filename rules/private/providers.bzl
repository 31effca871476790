"""What the rules pass to one another."""

visibility(["//rules/...", "//tests/..."])

TensileLibraryInfo = provider(
    "A library folder, and the parts from which a library that depends on it makes its own.",
    fields = {
        "folder": "The library folder.",
        "host": "The `host` that it was built for.",
        "parts": "Dict from target ID to a depset of what each logic file was built into, those of `deps` included.",
    },
)
