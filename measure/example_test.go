package measure_test

import (
	"fmt"
	"log"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/measure"
)

func Example() {
	judgments := assay.Judgments{"q1": {"a": 1, "b": 3}, "q2": {"c": 1}}
	run := assay.Run{"q1": assay.Listed("a", "b")}

	measures, err := measure.ParseAll("nDCG@10", "AP(rel=2)")
	if err != nil {
		log.Fatal(err)
	}
	result, err := measure.Evaluate(run, judgments, measures, measure.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, m := range measures {
		fmt.Printf("%v: %.4f for q1, %.4f in all\n", m, result.PerQuery["q1"][m.String()], result.Mean[m.String()])
	}
	fmt.Println(result.Warnings[0])
	// Output:
	// nDCG@10: 0.7967 for q1, 0.3984 in all
	// AP(rel=2): 0.5000 for q1, 0.2500 in all
	// no results for 1 judged query ("q2"): scored 0
}

func ExampleParse() {
	for _, name := range []string{"ndcg_cut.10", "MRR@10", "map(REL=2)"} {
		m, err := measure.Parse(name)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(m)
	}
	// Output:
	// nDCG@10
	// RR@10
	// AP(rel=2)
}

func ExampleExplainer() {
	judgments := assay.Judgments{"q": {"a": 1}}
	measures, err := measure.ParseAll("RR")
	if err != nil {
		log.Fatal(err)
	}
	explainer, err := measure.NewExplainer(judgments, measures, measure.Options{})
	if err != nil {
		log.Fatal(err)
	}
	explainer.Add("q", assay.Ranking{{Doc: "a", Score: 0.900000002}, {Doc: "b", Score: 0.900000001}})
	variations, err := explainer.Variations()
	if err != nil {
		log.Fatal(err)
	}
	for _, v := range variations[:3] {
		fmt.Printf("%s, %s: %v\n", v.Rule, v.Change, v.Mean["RR"])
	}
	// Output:
	// ties, best order: 1
	// ties, worst order: 1
	// score width, scores as float32: 0.5
}
