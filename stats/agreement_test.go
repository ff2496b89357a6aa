package stats

import (
	"math"
	"reflect"
	"testing"
)

// The example with missing grades in Krippendorff 2011, Computing Krippendorff's
// alpha-reliability.
func TestKrippendorffsOwnExample(t *testing.T) {
	items := [][]float64{
		{1, 1, 1}, {2, 2, 3, 2}, {3, 3, 3, 3}, {3, 3, 3, 3}, {2, 2, 2, 2}, {1, 2, 3, 4},
		{4, 4, 4, 4}, {1, 1, 2, 1}, {2, 2, 2, 2}, {5, 5, 5}, {1, 1}, {3},
	}
	for level, want := range map[Level]float64{Nominal: 0.743, Ordinal: 0.815, Interval: 0.849} {
		if got := KrippendorffAlpha(items, level); !(math.Abs(got-want) <= 0.0005) {
			t.Errorf("alpha at level %d = %v, want %v", level, got, want)
		}
	}
}

func TestAgreementThatChanceExplainsIsUndefined(t *testing.T) {
	for _, c := range []Confusion{NewConfusion(0), NewConfusion(3), {{1}}, {{0, 0}, {0, 9}}} {
		near(t, "kappa", c.Kappa(Quadratic).Value, nan)
	}
	for _, items := range [][][]float64{nil, {{1}, {2}}, {{1, 1}, {1, 1, 1}, {2}}} {
		near(t, "Fleiss' kappa", FleissKappa(items), nan)
		near(t, "alpha", KrippendorffAlpha(items, Ordinal), nan)
	}
	near(t, "tau", KendallTau([]float64{0.3, 0.1 + 0.2}, []float64{1, 2}), nan)
}

func TestBinary(t *testing.T) {
	got := Confusion{{1, 2, 3}, {4, 5, 6}, {7, 8, 9}}.Binary(1)
	if want := (Confusion{{1, 5}, {11, 28}}); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
