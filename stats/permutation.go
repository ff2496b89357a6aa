package stats

import (
	"cmp"
	"math/rand/v2"
	"sync/atomic"
)

// Permutation is Fisher's randomisation test: it asks how often flipping the
// signs of the differences at random gives a mean as extreme as theirs, which
// is the statistic.
//
// When the non-zero differences have fewer patterns of signs than r has
// resamples, it tries every pattern and p is exact. Otherwise p is
// (hits + 1) / (resamples + 1).
func Permutation(d []float64, alt Alternative, r Resampling) Result {
	if len(d) == 0 {
		return undefined(0)
	}
	mean := MeanDifference(d)
	result := Result{N: len(d), Statistic: mean, Direction: cmp.Compare(mean, 0)}

	d = nonZero(d)
	blocks, observed, tolerance := signBlocks(d), sum(d), slack(d)
	var hits atomic.Int64
	if len(d) < 62 && 1<<len(d) < r.count() {
		patterns := 1 << len(d)
		Resampling{Resamples: patterns}.batches(func(start int, sums []float64, _ *rand.PCG) {
			for i := range sums {
				sums[i] = blocks[0].sum(uint64(start + i))
			}
			hits.Add(alt.extremes(sums, observed, tolerance))
		})
		result.P = float64(hits.Load()) / float64(patterns)
		return result
	}
	r.batches(func(_ int, sums []float64, rng *rand.PCG) {
		// A whole batch goes through one block at a time, which keeps it in cache.
		for b := range blocks {
			block := &blocks[b]
			for i := range sums {
				sums[i] += block.sum(rng.Uint64())
			}
		}
		hits.Add(alt.extremes(sums, observed, tolerance))
	})
	result.P = r.estimate(hits.Load())
	return result
}

// A signBlock sums 64 differences under any pattern of signs with eight
// look-ups. Row i holds the 256 signed sums of differences 8i to 8i+7, a set bit
// meaning a flipped sign. At 16 KiB it fits the first-level cache.
type signBlock [8][256]float64

// signBlocks returns at least one block, padding d with zeros.
func signBlocks(d []float64) []signBlock {
	blocks := make([]signBlock, max(1, (len(d)+63)/64))
	for i, x := range d {
		row, bit := &blocks[i/64][i/8%8], 1<<(i%8)
		for pattern := range row {
			if pattern&bit == 0 {
				row[pattern] += x
			} else {
				row[pattern] -= x
			}
		}
	}
	return blocks
}

func (b *signBlock) sum(signs uint64) float64 {
	low := (b[0][uint8(signs)] + b[1][uint8(signs>>8)]) + (b[2][uint8(signs>>16)] + b[3][uint8(signs>>24)])
	high := (b[4][uint8(signs>>32)] + b[5][uint8(signs>>40)]) + (b[6][uint8(signs>>48)] + b[7][signs>>56])
	return low + high
}
