"""Stands in for the provider of C++ libraries. No rule here compiles what it holds."""

CcInfo = provider("What a C++ library gives.", fields = ["compilation_context", "linking_context"])
