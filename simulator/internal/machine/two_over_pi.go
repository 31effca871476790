package machine

import (
	"math"
	"math/big"
	"sync"
)

const twoOverPiBits = 1400

// twoOverPi is 2/pi times 2^twoOverPiBits, from Machin's formula.
var twoOverPi = sync.OnceValue(func() *big.Int {
	const guardBits = 64
	one := new(big.Int).Lsh(big.NewInt(1), twoOverPiBits+guardBits)
	arctanOfInverse := func(x int64) *big.Int {
		sum, power := new(big.Int), new(big.Int).Quo(one, big.NewInt(x))
		for n := int64(1); power.Sign() != 0; n += 2 {
			sum.Add(sum, new(big.Int).Quo(power, big.NewInt(n)))
			power.Quo(power, big.NewInt(-x*x))
		}
		return sum
	}
	quarterPi := new(big.Int).Lsh(arctanOfInverse(5), 2)
	quarterPi.Sub(quarterPi, arctanOfInverse(239))
	return one.Quo(one.Lsh(one, twoOverPiBits-1), quarterPi)
})

// segmentOfTwoOverPi is v_trig_preop_f64: 53 bits of 2/pi, chosen to suit the exponent of x.
func segmentOfTwoOverPi(x, segment, _ uint64) uint64 {
	exponent := int(x >> 52 & 0x7ff)
	end := int(segment&31+1)*53 + max(exponent-1077, 0)
	if end > twoOverPiBits {
		return 0
	}
	shifted := new(big.Int).Rsh(twoOverPi(), uint(twoOverPiBits-end))
	mantissa := shifted.And(shifted, big.NewInt(1<<53-1)).Int64()
	return b64(math.Ldexp(float64(mantissa), 128*int(bit(exponent >= 1968))-end))
}
