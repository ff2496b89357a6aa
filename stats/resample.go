package stats

import (
	"encoding/binary"
	"math"
	"math/bits"
	"math/rand/v2"
	"runtime"
	"sync"
	"sync/atomic"
)

// DefaultResamples leaves a p-value near 0.05 with a standard error of 0.0007.
const DefaultResamples = 100_000

// Resampling sets the chance behind a test that resamples.
type Resampling struct {
	Resamples int // 0 means DefaultResamples
	Seed      uint64
}

func (r Resampling) count() int {
	if r.Resamples <= 0 {
		return DefaultResamples
	}
	return r.Resamples
}

// batchSize is how many resamples share a generator. It is fixed, so that the
// number of cores decides only who computes a batch, and not what comes out.
const batchSize = 2048

// batches calls work, from several goroutines, for each batch of resamples.
// Start is the number of the batch's first resample. Work may overwrite scratch,
// which holds a zero for each resample of the batch.
func (r Resampling) batches(work func(start int, scratch []float64, rng *rand.PCG)) {
	total := r.count()
	var taken atomic.Int64
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), (total+batchSize-1)/batchSize) {
		workers.Go(func() {
			scratch := make([]float64, batchSize)
			for {
				start := int(taken.Add(batchSize) - batchSize)
				if start >= total {
					return
				}
				clear(scratch)
				work(start, scratch[:min(batchSize, total-start)], r.generator(start))
			}
		})
	}
	workers.Wait()
}

// generator scrambles the seed, since PCG streams from near seeds are related.
func (r Resampling) generator(start int) *rand.PCG {
	var key [32]byte
	binary.LittleEndian.PutUint64(key[:], r.Seed)
	binary.LittleEndian.PutUint64(key[8:], uint64(start))
	scrambler := rand.NewChaCha8(key)
	return rand.NewPCG(scrambler.Uint64(), scrambler.Uint64())
}

// estimate returns the p-value for hits among the resamples. The observed sample
// counts as one more, which keeps the test valid and p above 0.
func (r Resampling) estimate(hits int64) float64 { return float64(hits+1) / float64(r.count()+1) }

// draw returns a number below n and the rest of the random word, which is good
// for more draws while the product of their bounds stays far below 2⁶⁴.
func draw(word uint64, n int) (value int, rest uint64) {
	high, low := bits.Mul64(word, uint64(n))
	return int(high), low
}

// extremes counts the values that are at least as extreme as observed, give or
// take the tolerance.
func (a Alternative) extremes(values []float64, observed, tolerance float64) (hits int64) {
	low, high := -math.Abs(observed), math.Abs(observed)
	switch a {
	case Greater:
		low, high = math.Inf(-1), observed
	case Less:
		low, high = observed, math.Inf(1)
	}
	low, high = low+tolerance, high-tolerance
	for _, v := range values {
		if v <= low || v >= high {
			hits++
		}
	}
	return hits
}
