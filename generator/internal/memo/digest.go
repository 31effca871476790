package memo

import (
	"crypto/sha256"
	"errors"
	"io"
	"os"
	"syscall"
)

// digestAttribute is the extended attribute that holds a file's SHA-256. Bazel reads it instead of hashing the file,
// if its start-up flag --unix_digest_hash_attribute_name names it.
const digestAttribute = "user.rules_rocm.sha256"

func labelWithDigest(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	_ = syscall.Setxattr(path, digestAttribute, hash.Sum(nil), 0) // without the attribute, Bazel hashes the file
	return nil
}
