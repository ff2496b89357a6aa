package main

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
)

// benchCompare times a permutation test on as many queries as MS MARCO's dev set.
func benchCompare(b *bench) error {
	const resamples = 100_000
	queries := b.size(6980)
	var files [2]string
	for side := range files {
		var err error
		if files[side], err = b.input(fmt.Sprintf("scores%d.tsv", side), func(w io.Writer, rng *rand.Rand) error {
			return writeScores(w, rng, queries, side)
		}); err != nil {
			return err
		}
	}
	ours, err := b.time(b.assay, "compare", "--scores", files[0], files[1],
		"--test", "permutation", "--resamples", strconv.Itoa(resamples), "--format", "json")
	if err != nil {
		return err
	}
	r := row{
		job: "Permutation test, 100,000 resamples", peer: "SciPy permutation_test",
		ours: ours, target: target{ratio: 50, peakMiB: 64},
	}
	if b.scale <= 1 { // beyond that SciPy takes minutes
		if r.theirs, err = timeSciPy(b, files, resamples); err != nil {
			return err
		}
	}
	if r.theirs.ran() {
		if err := samePValue(ours.stdout, r.theirs.stdout, resamples); err != nil {
			return err
		}
	}
	b.add(r)
	return nil
}

// writeScores writes one of two systems whose scores differ on every query, and
// whose means differ by about as much as chance would give.
func writeScores(w io.Writer, rng *rand.Rand, queries, side int) error {
	for q := range queries {
		ease, luck := rng.Float64(), [2]float64{rng.Float64(), rng.Float64()}
		if _, err := fmt.Fprintf(w, "q%d\t%.6f\n", q, (ease+luck[side])/2); err != nil {
			return err
		}
	}
	return nil
}

func timeSciPy(b *bench, files [2]string, resamples int) (timing, error) {
	python, err := b.peer("python", "python", "scipy")
	if err != nil {
		return timing{}, err
	}
	script, err := b.script("permutation.py")
	if err != nil {
		return timing{}, err
	}
	return b.time(python, script, files[0], files[1], strconv.Itoa(resamples))
}

// samePValue allows five standard errors of the difference of the two estimates.
// SciPy's doubles one tail, which makes it the noisier.
func samePValue(ours, theirs []byte, resamples int) error {
	var out struct{ Comparisons [1]struct{ P float64 } }
	if err := json.Unmarshal(ours, &out); err != nil {
		return err
	}
	want, err := strconv.ParseFloat(strings.TrimSpace(string(theirs)), 64)
	if err != nil {
		return err
	}
	return agree("p", out.Comparisons[0].P, want, 5*math.Sqrt(want*(3-2*want)/float64(resamples)))
}
