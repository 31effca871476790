"""Stands in for the provider that rules_go names for cgo."""

CcInfo = provider("Never provided.", fields = [])
