package stats

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"testing"
)

var sides = []Alternative{TwoSided, Greater, Less}

// reference is testdata/reference.json, which testdata/reference.py writes.
type reference struct {
	Paired []struct {
		D                       []float64
		T, W                    float64
		TP                      map[Alternative]float64 `json:"t_p"`
		WP                      map[Alternative]float64 `json:"w_p"`
		PermutationP            map[Alternative]float64 `json:"permutation_p"`
		Interval95, Interval999 [2]float64
	}
	Counts []struct {
		Above, Below int
		SignP        map[Alternative]float64 `json:"sign_p"`
		McNemarP     float64                 `json:"mcnemar_p"`
		Chi2         float64
		Chi2P        float64 `json:"chi2_p"`
	}
	Corrections []struct{ P, Holm, Bonferroni, BH []float64 }
	Power       []struct {
		N      int
		Side   Alternative
		Effect float64
	}
	Kappa []struct {
		Table  Confusion
		Kappas [][3]float64
	}
	Fleiss []struct {
		Items [][]float64
		Kappa float64
	}
	Tau []struct {
		X, Y []float64
		Tau  float64
	}
}

func readReference(t *testing.T) reference {
	t.Helper()
	data, err := os.ReadFile("testdata/reference.json")
	if err != nil {
		t.Fatal(err)
	}
	var r reference
	if err := json.Unmarshal(data, &r); err != nil {
		t.Fatal(err)
	}
	return r
}

// near checks to nine digits, however small the value, so that it holds a
// p-value of 1e-130 to account. NaN is near only NaN.
func near(t interface {
	Helper()
	Errorf(string, ...any)
}, what string, got, want float64) {
	t.Helper()
	if math.IsNaN(got) != math.IsNaN(want) || math.Abs(got-want) > 1e-9*math.Abs(want) {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}

func TestPairedTestsMatchSciPy(t *testing.T) {
	for i, c := range readReference(t).Paired {
		t.Run(fmt.Sprintf("%d/n=%d", i, len(c.D)), func(t *testing.T) {
			for side, p := range c.TP {
				got := TTest(c.D, side)
				near(t, "t", got.Statistic, c.T)
				near(t, "p of t, "+string(side), got.P, p)
			}
			for side, p := range c.WP {
				got := Wilcoxon(c.D, side)
				near(t, "W+", got.Statistic, c.W)
				near(t, "p of W+, "+string(side), got.P, p)
			}
			for side, p := range c.PermutationP {
				near(t, "permutation p, "+string(side), Permutation(c.D, side, Resampling{}).P, p)
			}
			for alpha, want := range map[float64][2]float64{0.05: c.Interval95, 0.001: c.Interval999} {
				low, high := TInterval(c.D, alpha)
				near(t, "low", low, want[0])
				near(t, "high", high, want[1])
			}
		})
	}
}

func TestCountTestsMatchSciPyAndStatsmodels(t *testing.T) {
	for _, c := range readReference(t).Counts {
		t.Run(fmt.Sprint(c.Above, "-", c.Below), func(t *testing.T) {
			for side, p := range c.SignP {
				near(t, "sign p, "+string(side), SignTest(c.Above, c.Below, side).P, p)
			}
			near(t, "McNemar's p", SignTest(c.Above, c.Below, TwoSided).P, c.McNemarP)
			got := McNemarChiSquared(c.Above, c.Below, TwoSided)
			near(t, "chi-squared", got.Statistic, c.Chi2)
			near(t, "its p", got.P, c.Chi2P)
		})
	}
}

func TestCorrectionsMatchStatsmodels(t *testing.T) {
	for _, c := range readReference(t).Corrections {
		for i := range c.P {
			near(t, "Holm", Holm(c.P)[i], c.Holm[i])
			near(t, "Bonferroni", Bonferroni(c.P)[i], c.Bonferroni[i])
			near(t, "Benjamini–Hochberg", BenjaminiHochberg(c.P)[i], c.BH[i])
		}
	}
}

func TestPowerIsNearStatsmodels(t *testing.T) {
	for _, c := range readReference(t).Power {
		design := Design{StdDev: 0.2, Alpha: 0.05, Power: 0.8, Alternative: c.Side}
		want := c.Effect * design.StdDev
		if got := design.Detectable(c.N); math.Abs(got/want-1) > 0.01 {
			t.Errorf("%d queries, %s: detectable %v, want %v", c.N, c.Side, got, want)
		}
		if got := design.QueriesNeeded(-want); math.Abs(got-float64(c.N)) > 1 {
			t.Errorf("%s: %v queries needed, want %d", c.Side, got, c.N)
		}
	}
}

func TestAgreementMatchesStatsmodelsAndSciPy(t *testing.T) {
	r := readReference(t)
	for _, c := range r.Kappa {
		for i, w := range []Weighting{Unweighted, Linear, Quadratic} {
			k := c.Table.Kappa(w)
			low, high := k.Interval(0.05)
			near(t, "kappa", k.Value, c.Kappas[i][0])
			near(t, "low", low, c.Kappas[i][1])
			near(t, "high", high, c.Kappas[i][2])
		}
	}
	for _, c := range r.Fleiss {
		near(t, "Fleiss' kappa", FleissKappa(c.Items), c.Kappa)
	}
	for _, c := range r.Tau {
		near(t, "tau", KendallTau(c.X, c.Y), c.Tau)
	}
}
