"""Reciprocal rank fusion of TREC runs that are in rank order.

Usage: rrf.py OUT RUN...
"""

import sys
from collections import defaultdict


def main(out_path: str, *runs: str) -> None:
    fused: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for run in runs:
        with open(run) as lines:
            for line in lines:
                query, _, doc, rank, _, _ = line.split()
                fused[query][doc] += 1 / (60 + int(rank))
    with open(out_path, "w") as out:
        for query, scores in fused.items():
            hits = sorted(((score, doc) for doc, score in scores.items()), reverse=True)
            for place, (score, doc) in enumerate(hits, 1):
                out.write(f"{query} Q0 {doc} {place} {score} rrf\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
