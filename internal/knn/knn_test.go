package knn_test

import (
	"fmt"
	"testing"

	"github.com/assay-eval/assay/internal/knn"
	"github.com/assay-eval/assay/internal/knn/kernel"
	"github.com/assay-eval/assay/internal/knn/knntest"
)

func TestEveryKernelAndFilterAgreesWithBruteForce(t *testing.T) {
	backends := []knn.Backend{knn.CPU{}, knn.CPU{BatchSize: 1}}
	for _, kernels := range kernel.Available() {
		for i, filter := range []knn.Filter{knn.Floats, knn.Bytes, knn.Projection} {
			backends = append(backends, knn.CPU{Kernels: kernels, Filter: filter, BatchSize: 7 + 16*i})
		}
	}
	maxRows := 90
	if testing.Short() {
		maxRows = 30
	}
	knntest.Check(t, maxRows, backends...)
}

func BenchmarkSurvey(b *testing.B) {
	for _, shape := range []string{"gaussian", "clustered"} {
		for _, size := range [][2]int{{10_000, 2048}, {20_000, 768}} {
			b.Run(fmt.Sprintf("%s/%dx%d", shape, size[0], size[1]), func(b *testing.B) {
				sets := knntest.Sample(shape, size[0], size[1])
				x, y := knntest.NewSet(b, sets[0]), knntest.NewSet(b, sets[1])
				for b.Loop() {
					survey, err := knn.NewSurvey(b.Context(), knn.L2, x, y, 5, false)
					if err != nil {
						b.Fatal(err)
					}
					if _, err := survey.Exact(b.Context()); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
