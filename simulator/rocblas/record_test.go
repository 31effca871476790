package rocblas

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"rules_rocm/internal/testenv"
)

var members = Release72.members

// signatureOf describes a record whose members have 8 bytes each, but for the first, which has 3 and then padding.
func signatureOf(count int) []byte {
	data := []byte(openingMark + "\x00\x01\x02\x00\x00\x00\x00\x00")
	for n := 1; n < count; n++ {
		for i := range 8 {
			data = append(data, byte(n*memberStep^i))
		}
	}
	return append(data, closingMark...)
}

func TestLayoutComesFromTheSignature(t *testing.T) {
	l, _, err := readLayout(signatureOf(len(members)), members)
	if err != nil || l["function"] != (span{0, 3}) || l["name"] != (span{8, 16}) || l["M"] != (span{120, 128}) {
		t.Errorf("got %v and error %v", l, err)
	}
	for name, data := range map[string][]byte{
		"empty": nil, "a member more": signatureOf(len(members) + 1), "a member less": signatureOf(len(members) - 1),
	} {
		if _, _, err := readLayout(data, members); !errors.Is(err, errLayout) {
			t.Errorf("%s: got error %v", name, err)
		}
	}
}

func TestOnlyWholeRecordsAreRead(t *testing.T) {
	file, size := filepath.Join(t.TempDir(), "data"), 8*len(members)
	for length, whole := range map[int]bool{2 * size: true, 2*size + 1: false} {
		testenv.Must(t, os.WriteFile(file, slices.Concat(signatureOf(len(members)), make([]byte, length)), 0o644))
		_, records, err := readRecords(file, members, func(record) bool { return true })
		if (err == nil) != whole || whole && len(records) != 2 {
			t.Errorf("%d bytes give %d records and error %v", length, len(records), err)
		}
	}
}

func TestTransposingMakesRoom(t *testing.T) {
	l, _, err := readLayout(signatureOf(len(members)), members)
	testenv.Must(t, err)
	r := record{l, make([]byte, 8*len(members))}
	for member, value := range map[string]int64{"M": 2, "N": 7, "K": 5, "lda": 3, "ldb": 5, "stride_a": 15, "stride_b": 0} {
		r.set(member, value)
	}
	turned := r.transposed("TC")
	for member, want := range map[string]int64{"transA": 'T', "transB": 'C', "lda": 5, "ldb": 7, "stride_a": 15, "stride_b": 0} {
		if got := turned.number(member); got != want {
			t.Errorf("%s is %d, want %d", member, got, want)
		}
	}
	if r.number("lda") != 3 {
		t.Error("the original changed")
	}
}
