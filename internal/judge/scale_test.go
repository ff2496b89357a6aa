package judge

import (
	"testing"

	"github.com/assay-eval/assay/format"
)

func TestKeys(t *testing.T) {
	for declared, want := range map[string]string{
		"":                      "12345",
		"E=3,S=2,C=1,I=0":       "1234",
		"3>2>1>0":               "3210",
		"10>5>0":                "123",
		"a>b>c>d>e>f>g>h>i>j>k": "1234567890",
	} {
		scale, err := format.ParseScale(declared)
		check(t, err)
		var got string
		for _, c := range NewScale(scale) {
			got += c.Key
		}
		if got != want {
			t.Errorf("the keys of %q are %s, want %s", declared, got, want)
		}
	}
}
