"""Prints SciPy's p-value for a paired permutation test.

Usage: permutation.py BASELINE RUN RESAMPLES, each file holding an id and a score a line.
"""

import sys

import numpy as np
from scipy import stats


def main() -> None:
    """Flips the signs of the differences, vectorised and in batches that fit in memory."""
    baseline, run = (np.loadtxt(path, usecols=1) for path in sys.argv[1:3])
    result = stats.permutation_test(
        (run - baseline,),
        np.mean,
        permutation_type="samples",
        vectorized=True,
        n_resamples=int(sys.argv[3]),
        batch=500,
        rng=np.random.default_rng(1234),
    )
    print(result.pvalue)


if __name__ == "__main__":
    main()
