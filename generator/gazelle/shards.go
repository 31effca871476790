package gazelle

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/rule"
	"github.com/bazelbuild/buildtools/build"
)

const (
	shardsAttr    = "shards_by_src"
	defaultShards = 4

	// Each shard costs an action, and an edit generates a whole shard again.
	solutionsPerShard = 24
	maxShards         = 1024
)

// shardCounts is the value of shards_by_src, by entry of srcs.
type shardCounts map[string]int

// fitShards chooses powers of two, since every change of a count moves the file's kernels between shards.
// It chooses none for a library whose `shards` someone has set.
func fitShards(l *library, files map[string]logicFile) shardCounts {
	counts := shardCounts{}
	if l.existing != nil && l.existing.Attr("shards") != nil {
		return counts
	}
	for _, src := range l.srcs {
		file, isLogic := files[strings.TrimPrefix(src, ":")]
		count := 1
		for count*solutionsPerShard < file.solutions && count < maxShards {
			count *= 2
		}
		if isLogic && count != defaultShards {
			counts[src] = count
		}
	}
	return counts
}

func (s shardCounts) BzlExpr() build.Expr {
	if merged := s.Merge(nil); merged != nil {
		return merged
	}
	return &build.DictExpr{}
}

// Merge replaces the entries of an existing value, but for those marked "# keep". Comments stay with their entries.
func (s shardCounts) Merge(existing build.Expr) build.Expr {
	dict, isDict := existing.(*build.DictExpr)
	if existing != nil && !isDict {
		return existing
	}
	if !isDict {
		dict = &build.DictExpr{ForceMultiLine: true}
	}
	missing := maps.Clone(s)
	dict.List = slices.DeleteFunc(dict.List, func(entry *build.KeyValueExpr) bool {
		key, isText := entry.Key.(*build.StringExpr)
		if !isText {
			return false
		}
		count, wanted := s[key.Value]
		delete(missing, key.Value)
		if rule.ShouldKeep(entry) {
			return false
		}
		entry.Value = &build.StringExpr{Value: strconv.Itoa(count)}
		return !wanted
	})
	for _, src := range slices.Sorted(maps.Keys(missing)) {
		dict.List = append(dict.List, &build.KeyValueExpr{
			Key:   &build.StringExpr{Value: src},
			Value: &build.StringExpr{Value: strconv.Itoa(missing[src])},
		})
	}
	if len(dict.List) == 0 {
		return nil
	}
	return dict
}
