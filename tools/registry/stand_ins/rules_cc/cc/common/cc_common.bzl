"""Stands in for the module that rules_go loads for cgo."""

cc_common = struct()
