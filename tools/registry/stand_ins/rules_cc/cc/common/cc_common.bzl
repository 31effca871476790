"""Stands in for the functions that only describe headers, for rules that give CcInfo and compile no C++."""

load(":cc_info.bzl", "CcInfo")

_FIELDS = ["defines", "external_includes", "headers", "includes", "quote_includes", "system_includes"]

def _create_compilation_context(**given):
    return struct(**{field: given.get(field, depset()) for field in _FIELDS})

def _merge_cc_infos(direct_cc_infos = [], cc_infos = []):
    contexts = [info.compilation_context for info in direct_cc_infos + cc_infos if info.compilation_context]
    merged = {field: depset(transitive = [getattr(context, field) for context in contexts]) for field in _FIELDS}
    return CcInfo(compilation_context = struct(**merged))

cc_common = struct(create_compilation_context = _create_compilation_context, merge_cc_infos = _merge_cc_infos)
