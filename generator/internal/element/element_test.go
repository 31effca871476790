package element

import "testing"

func TestSizesAreCountedInBits(t *testing.T) {
	i4 := Format{Integer, 4, 1}
	for _, test := range []struct {
		format                      Format
		name                        string
		bytesOf3, wordsOf9, inBytes int
		widened                     Format
	}{
		{i4, "i4", 2, 2, 32, I32},
		{BF8FNUZ, "bf8", 3, 3, 16, F32},
		{BF16, "bf16", 6, 5, 8, F32},
		{I8x4, "i8x4", 12, 9, 4, I32},
		{XF32, "xf32", 12, 9, 4, F32},
		{F64, "f64", 24, 18, 2, F64},
		{C32, "f32x2", 24, 18, 2, C32},
	} {
		f := test.format
		if f.String() != test.name || f.Bytes(3) != test.bytesOf3 || f.Words(9) != test.wordsOf9 || f.Count(16) != test.inBytes || f.Widened() != test.widened {
			t.Errorf("%v: got %s, %d, %d, %d, %s", test, f, f.Bytes(3), f.Words(9), f.Count(16), f.Widened())
		}
	}
}
