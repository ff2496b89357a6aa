package format

import (
	"math"
	"strconv"
	"strings"
)

// parseNumber reads a finite decimal number.
func parseNumber(s string) (float64, bool) {
	x, err := strconv.ParseFloat(s, 64)
	return x, err == nil && isFinite(x) && !isGoSyntax(s)
}

// isGoSyntax is true of 0x1p4 and 1_000, which strconv reads and nobody means.
func isGoSyntax(number string) bool {
	return strings.IndexByte(number, '_') >= 0 || strings.IndexByte(number, 'x') >= 0 || strings.IndexByte(number, 'X') >= 0
}

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

func isNumber(s string) bool {
	_, ok := parseNumber(strings.Replace(s, ",", ".", 1))
	return ok
}

func isZero(s string) bool { return isNumber(s) && strings.Trim(s, "0.,") == "" }

func isCount(s string) bool {
	x, ok := parseNumber(s)
	return ok && x >= 0 && x == math.Trunc(x)
}

func isFirstRank(rank string) bool { return rank == "1" || rank == "0" }

func isDigit(s string) bool { return len(s) == 1 && '0' <= s[0] && s[0] <= '9' }

// appendNumber appends the shortest decimal that reads back as x.
func appendNumber(b []byte, x float64) []byte {
	if abs := math.Abs(x); abs != 0 && (abs < 1e-6 || abs >= 1e21) {
		return strconv.AppendFloat(b, x, 'e', -1, 64)
	}
	return strconv.AppendFloat(b, x, 'f', -1, 64)
}
