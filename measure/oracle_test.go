package measure

import (
	"math"
	"slices"

	"github.com/assay-eval/assay"
)

// An oracle computes the default convention straight from the definitions, a
// rank at a time and without package ranked.
type oracle struct {
	docs   []string
	grades assay.Grades
	rel    float64
}

func (o oracle) top(k int) oracle {
	o.docs = o.docs[:min(k, len(o.docs))]
	return o
}

func (o oracle) judgedOnly() oracle {
	o.docs = slices.DeleteFunc(slices.Clone(o.docs), func(doc string) bool { return !o.isJudged(doc) })
	return o
}

func (o oracle) isJudged(doc string) bool {
	_, ok := o.grades[doc]
	return ok
}

func (o oracle) isRelevant(doc string) bool { return o.isJudged(doc) && o.grades[doc] >= o.rel }

// sum adds up f over the ranking, with ranks from 1.
func (o oracle) sum(f func(rank int, doc string) float64) float64 {
	sum := 0.0
	for i, doc := range o.docs {
		sum += f(i+1, doc)
	}
	return sum
}

func (o oracle) count(test func(doc string) bool) float64 {
	return o.sum(func(_ int, doc string) float64 { return indicator(test(doc)) })
}

// all returns the oracle whose ranking is every judged document.
func (o oracle) all() oracle {
	o.docs = nil
	for doc := range o.grades {
		o.docs = append(o.docs, doc)
	}
	return o
}

func (o oracle) found() float64    { return o.count(o.isRelevant) }
func (o oracle) relevant() float64 { return o.all().found() }
func (o oracle) recall() float64   { return over(o.found(), o.relevant()) }
func (o oracle) setP() float64     { return over(o.found(), float64(len(o.docs))) }
func (o oracle) p(k int) float64   { return over(o.top(k).found(), float64(k)) }

func (o oracle) overRelevant(f func(rank int) float64) float64 {
	return o.sum(func(rank int, doc string) float64 {
		if !o.isRelevant(doc) {
			return 0
		}
		return f(rank)
	})
}

func (o oracle) ap() float64 { return over(o.overRelevant(o.p), o.relevant()) }

func (o oracle) rr() float64 { return over(1, float64(slices.IndexFunc(o.docs, o.isRelevant)+1)) }

func (o oracle) dcg(gain func(float64) float64) float64 {
	return o.sum(func(rank int, doc string) float64 {
		return indicator(o.isJudged(doc)) * gain(o.grades[doc]) * math.Ln2 / math.Log(float64(rank+1))
	})
}

func (o oracle) ndcg(k int, gain func(float64) float64) float64 {
	ideal := o.all()
	slices.SortFunc(ideal.docs, func(a, b string) int { return int(1000 * (gain(o.grades[b]) - gain(o.grades[a]))) })
	return over(o.top(k).dcg(gain), ideal.top(k).dcg(gain))
}

func (o oracle) err(top float64) float64 {
	satisfies := func(doc string) float64 { return (math.Pow(2, max(0, o.grades[doc])) - 1) / math.Pow(2, top) }
	return o.sum(func(rank int, doc string) float64 {
		chance := satisfies(doc)
		for _, above := range o.docs[:rank-1] {
			chance *= 1 - satisfies(above)
		}
		return chance / float64(rank)
	})
}

func (o oracle) rbp(p float64) float64 {
	return (1 - p) * o.overRelevant(func(rank int) float64 { return math.Pow(p, float64(rank-1)) })
}

// residual is all the weight that is not on a judged document.
func (o oracle) residual(p float64) float64 {
	return 1 - (1-p)*o.sum(func(rank int, doc string) float64 { return indicator(o.isJudged(doc)) * math.Pow(p, float64(rank-1)) })
}

func (o oracle) bpref() float64 {
	isWrong := func(doc string) bool { return o.isJudged(doc) && !o.isRelevant(doc) }
	r, n := o.relevant(), o.all().count(isWrong)
	return over(o.overRelevant(func(rank int) float64 { return 1 - over(min(r, o.top(rank).count(isWrong)), min(r, n)) }), r)
}

func (o oracle) infAP() float64 {
	return over(o.overRelevant(func(rank int) float64 {
		above := o.top(rank - 1)
		sampled := above.count(func(doc string) bool { return o.isJudged(doc) && o.grades[doc] != -1 })
		return (1 + above.count(o.isJudged)*(above.found()+1e-5)/(sampled+2e-5)) / float64(rank)
	}), o.relevant())
}

func (o oracle) iprec(level float64) float64 {
	best := 0.0
	for k := 1; k <= len(o.docs); k++ {
		if o.top(k).found() >= math.Round(level*o.relevant()) {
			best = max(best, o.p(k))
		}
	}
	return best
}

func harmonic(p, r, beta float64) float64 { return over((1+beta)*p*r, beta*p+r) }

func over(a, b float64) float64 {
	if b == 0 {
		return 0
	}
	return a / b
}

func indicator(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

func linear(grade float64) float64 { return max(0, grade) }

// definitions gives at least one measure of every family its definition.
var definitions = map[string]func(o oracle) float64{
	"nDCG":   func(o oracle) float64 { return o.ndcg(math.MaxInt, linear) },
	"nDCG@3": func(o oracle) float64 { return o.ndcg(3, linear) },
	"nDCG(dcg='exp-log2')@5": func(o oracle) float64 {
		return o.ndcg(5, func(g float64) float64 { return math.Pow(2, linear(g)) - 1 })
	},
	"nDCG(gains={0:1,3:0.25})@5": func(o oracle) float64 {
		return o.ndcg(5, func(g float64) float64 { return linear(g) + indicator(g == 0) - 2.75*indicator(g == 3) })
	},
	"nDCG(judged_only=True)@3": func(o oracle) float64 { return o.judgedOnly().ndcg(3, linear) },
	"DCG@4":                    func(o oracle) float64 { return o.top(4).dcg(linear) },
	"RR":                       oracle.rr,
	"RR(rel=2)@3":              func(o oracle) float64 { o.rel = 2; return o.top(3).rr() },
	"AP":                       oracle.ap,
	"AP(rel=0)":                func(o oracle) float64 { o.rel = 0; return o.ap() },
	"AP@4":                     func(o oracle) float64 { return o.top(4).ap() },
	"GMAP":                     oracle.ap,
	"P@3":                      func(o oracle) float64 { return o.p(3) },
	"P(judged_only=True)@2":    func(o oracle) float64 { return o.judgedOnly().p(2) },
	"R@3":                      func(o oracle) float64 { return o.top(3).recall() },
	"F@4":                      func(o oracle) float64 { return harmonic(o.p(4), o.top(4).recall(), 1) },
	"Rprec":                    func(o oracle) float64 { return o.p(int(o.relevant())) },
	"Success@2":                func(o oracle) float64 { return indicator(o.p(2) > 0) },
	"IPrec@0.0":                func(o oracle) float64 { return o.iprec(0) },
	"IPrec@0.7":                func(o oracle) float64 { return o.iprec(0.7) },
	"ERR@5":                    func(o oracle) float64 { return o.top(5).err(4) },
	"ERR(max_rel=3)":           func(o oracle) float64 { return o.err(3) },
	"RBP":                      func(o oracle) float64 { return o.rbp(0.8) },
	"RBP(p=0.5)@3":             func(o oracle) float64 { return o.top(3).rbp(0.5) },
	"RBPResid":                 func(o oracle) float64 { return o.residual(0.8) },
	"Bpref":                    oracle.bpref,
	"infAP":                    oracle.infAP,
	"Judged@4":                 func(o oracle) float64 { return over(o.top(4).count(o.isJudged), float64(len(o.top(4).docs))) },
	"Distractor@4": func(o oracle) float64 {
		return o.top(4).count(func(doc string) bool { return o.grades[doc] < 0 }) / 4
	},
	"NetEvidence@4":       func(o oracle) float64 { return o.top(4).dcg(func(g float64) float64 { return g }) },
	"SetP":                oracle.setP,
	"SetP(relative=True)": func(o oracle) float64 { return max(o.setP(), o.recall()) },
	"SetR":                oracle.recall,
	"SetF(beta=0.5)":      func(o oracle) float64 { return harmonic(o.setP(), o.recall(), 0.5) },
	"SetAP":               func(o oracle) float64 { return o.setP() * o.recall() },
	"NumQ":                func(oracle) float64 { return 1 },
	"NumRet":              func(o oracle) float64 { return float64(len(o.docs)) },
	"NumRet(rel=2)":       func(o oracle) float64 { o.rel = 2; return o.found() },
	"NumRel":              oracle.relevant,
	"NumRelRet":           oracle.found,
}
