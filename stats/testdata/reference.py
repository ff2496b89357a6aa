"""Writes reference.json: what SciPy and statsmodels give for seeded inputs.

Run it in this folder: python reference.py
"""

import json
import math
from pathlib import Path
from typing import Any

import numpy as np
import scipy
import statsmodels
from numpy.typing import NDArray
from scipy import stats
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.inter_rater import aggregate_raters, cohens_kappa, fleiss_kappa
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.power import TTestPower

Case = dict[str, Any]
SIDES = ("two-sided", "greater", "less")
rng = np.random.default_rng(1234)


def paired(d: NDArray[np.float64]) -> Case:
    """Runs each test on the differences d, where SciPy's answer is exact or closed-form."""
    t = stats.ttest_1samp(d, 0)
    case: Case = {
        "d": d.tolist(),
        "t": t.statistic,
        "t_p": {side: stats.ttest_1samp(d, 0, alternative=side).pvalue for side in SIDES},
        "interval95": list(t.confidence_interval(0.95)),
        "interval999": list(t.confidence_interval(0.999)),
    }
    kept = d[d != 0]
    # SciPy's exact distribution assumes that there are no ties.
    if len(kept) > 50 or len(set(abs(kept))) == len(kept):
        method = "approx" if len(kept) > 50 else "exact"
        tests = {side: stats.wilcoxon(kept, alternative=side, method=method, correction=False) for side in SIDES}
        case["w"] = tests["greater"].statistic
        case["w_p"] = {side: test.pvalue for side, test in tests.items()}
    if len(d) <= 16:
        case["permutation_p"] = {
            side: stats.permutation_test(
                (d,),
                np.mean,
                permutation_type="samples",
                alternative=side,
                n_resamples=math.inf,
            ).pvalue
            for side in SIDES
        }
    return case


def counts(above: int, below: int) -> Case:
    """Runs the sign test and McNemar's tests on two counts."""
    table = [[0, above], [below, 0]]
    chi2 = mcnemar(table, exact=False, correction=True)
    return {
        "above": above,
        "below": below,
        "sign_p": {side: stats.binomtest(above, above + below, alternative=side).pvalue for side in SIDES},
        "mcnemar_p": mcnemar(table, exact=True).pvalue,
        "chi2": chi2.statistic,
        "chi2_p": chi2.pvalue,
    }


def corrections(p: list[float]) -> Case:
    """Adjusts p in each way."""
    methods = {"holm": "holm", "bonferroni": "bonferroni", "bh": "fdr_bh"}
    return {"p": p} | {name: multipletests(p, method=method)[1].tolist() for name, method in methods.items()}


def power(n: int, side: str) -> Case:
    """Solves for the effect that n queries find 80% of the time."""
    alternative = "larger" if side == "greater" else side
    effect = TTestPower().solve_power(nobs=n, alpha=0.05, power=0.8, alternative=alternative)
    return {"n": n, "side": side, "effect": float(np.squeeze(effect))}


def kappa(positions: int) -> Case:
    """Gives each kappa of a random confusion matrix, with its 95% interval."""
    table = rng.integers(0, 20, (positions, positions)) + 25 * np.eye(positions, dtype=int)
    results = [cohens_kappa(table, wt=weights) for weights in (None, "linear", "quadratic")]
    return {
        "table": table.tolist(),
        "kappas": [[r.kappa, r.kappa_low, r.kappa_upp] for r in results],
    }


def fleiss(judges: int) -> Case:
    """Gives Fleiss' kappa of judges who each stray from the same true grades."""
    items = np.clip(rng.integers(0, 4, (25, 1)) + rng.integers(-1, 2, (25, judges)), 0, 3)
    return {"items": items.tolist(), "kappa": fleiss_kappa(aggregate_raters(items)[0])}


def tau(n: int) -> Case:
    """Gives tau-b of two related orders with ties."""
    x = rng.integers(0, 8, n)
    y = x + rng.integers(-2, 3, n)
    return {"x": x.tolist(), "y": y.tolist(), "tau": stats.kendalltau(x, y).statistic}


def main() -> None:
    """Writes one case a line."""
    shapes = [
        (2, 0.1),
        (3, -0.2),
        (8, 0.1),
        (16, -0.05),
        (43, 0.04),
        (50, 0.5),
        (51, -0.03),
        (120, 0.0),
        (200, 0.9),
    ]
    samples = [rng.normal(mean, 0.2, n).round(6) for n, mean in shapes]
    # These have ties and zeros, as P@10 does.
    samples += [rng.integers(-3, 5, n) / 10 for n in (6, 14, 90)]
    pairs = [
        (7, 0),
        (0, 20),
        (1, 0),
        (3, 9),
        (40, 25),
        (510, 490),
        (900, 100),
        (3000, 3980),
        (50_500, 49_500),
    ]
    families = [
        [0.02, 0.04],
        [0.3],
        [0.01, 0.04, 0.03, 0.005, 0.04, 0.9],
        (rng.random(12) ** 4).round(8).tolist(),
    ]
    groups = {
        "paired": [paired(d) for d in samples],
        "counts": [counts(*pair) for pair in pairs],
        "corrections": [corrections(p) for p in families],
        "power": [power(n, side) for n in (10, 43, 300) for side in SIDES[:2]],
        "kappa": [kappa(positions) for positions in (2, 3, 5)],
        "fleiss": [fleiss(judges) for judges in (2, 5)],
        "tau": [tau(n) for n in (5, 30)],
    }
    parts = [f'"made_by": "SciPy {scipy.__version__}, statsmodels {statsmodels.__version__}"']
    parts += [f'"{name}": [\n' + ",\n".join(map(json.dumps, cases)) + "\n]" for name, cases in groups.items()]
    Path("reference.json").write_text("{\n" + ",\n".join(parts) + "\n}\n")


if __name__ == "__main__":
    main()
