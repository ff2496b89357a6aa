package format

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// The functions here treat eight bytes of text as one word, with the first byte
// lowest. They may load up to padding bytes past the end of what they read.

const (
	padding = 32

	ones     = 0x0101010101010101
	highBits = 0x80 * ones

	maxDigits = 19 // any number of so many digits fits a uint64
)

func word(text []byte, at int) uint64 { return binary.LittleEndian.Uint64(text[at : at+8 : at+8]) }

func putWord(text []byte, at int, w uint64) { binary.LittleEndian.PutUint64(text[at:at+8:at+8], w) }

// firstBytes returns the mask of a word's first n bytes, 0 ≤ n.
func firstBytes(n int) uint64 { return 1<<(8*uint(n)) - 1 }

// leadingDigits counts the digits that w begins with.
func leadingDigits(w uint64) int {
	w ^= '0' * ones
	return bits.TrailingZeros64((w+0x76*ones|w)&highBits) >> 3
}

// leadingIDBytes counts the bytes of w before the first control, space, "!" or
// double quote.
func leadingIDBytes(w uint64) int {
	return bits.TrailingZeros64((w-'#'*ones)&^w&highBits) >> 3
}

// digitsValue returns the number that the first n bytes of w spell, n ≤ 8. Each
// multiplication joins neighbours: digits to pairs, to fours, to the whole.
func digitsValue(w uint64, n int) uint64 {
	w = w << (64 - 8*uint(n)) & (0x0f * ones)
	w = w * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	w = w * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return w * (10000<<32 + 1) >> 32
}

var powersOfTen = [32]uint64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9,
	1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19,
}

// scanDecimal reads the digits at text[at:], with a minus sign and a point if
// they are there, and returns the nearest float64 and the offset after them. It
// returns an offset of 0 for anything else, or for too many digits, which leaves
// the number to [parseNumber].
func scanDecimal(text []byte, at int) (x float64, end int) {
	var sign uint64
	if text[at] == '-' {
		sign = 1 << 63
		at++
	}
	w := word(text, at)
	whole := leadingDigits(w)
	mantissa := digitsValue(w, whole)
	if whole == 0 || whole == 8 {
		return 0, 0
	}
	at += whole
	if mantissa == 0 {
		whole = 0 // a leading zero takes no room
	}
	places := 0
	if text[at] == '.' {
		at++
		for n := 8; n == 8; at += n {
			w = word(text, at)
			n = leadingDigits(w)
			if places += n; whole+places > maxDigits {
				return 0, 0
			}
			mantissa = mantissa*powersOfTen[n&31] + digitsValue(w, n)
		}
	}
	if mantissa < 1<<53 && places < maxDigits {
		// Both are exact as float64, so the division rounds once.
		x = float64(int64(mantissa)) / float64(int64(powersOfTen[places&31]))
	} else {
		x = quotient(mantissa, powersOfTen[places&31])
	}
	return math.Float64frombits(math.Float64bits(x) | sign), at
}

// quotient returns the float64 nearest to a/b.
func quotient(a, b uint64) float64 {
	// With the top bits of both set, a·2^62/b has 62 or 63 bits. Its lowest is
	// far below the 53 that are kept, and can record whether anything remained,
	// which is all that rounding needs to know.
	shiftA, shiftB := bits.LeadingZeros64(a), bits.LeadingZeros64(b)
	a, b = a<<shiftA, b<<shiftB
	q, remainder := bits.Div64(a>>2, a<<62, b)
	if remainder != 0 {
		q |= 1
	}
	const bias = 1023
	return float64(int64(q)) * math.Float64frombits(uint64(bias+shiftB-shiftA-62)<<52)
}
