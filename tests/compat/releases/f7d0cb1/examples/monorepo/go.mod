module example.com/monorepo

go 1.26.0

require github.com/bazelbuild/rules_go v0.59.0
