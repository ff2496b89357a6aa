"""Compute precision and recall of two sets of vectors with FAISS's flat index.

Usage: balls.py REAL.npy SYNTH.npy
"""

import json
import sys

import faiss  # type: ignore[import-not-found, unused-ignore]
import numpy as np
import numpy.typing as npt

K = 5


def share_inside(centres: npt.NDArray[np.float32], points: npt.NDArray[np.float32]) -> float:
    """Return the share of points inside the ball of their nearest centre."""
    index = faiss.IndexFlatL2(centres.shape[1])
    index.add(centres)
    radii = index.search(centres, K + 1)[0][:, K]
    distances, nearest = index.search(points, 1)
    return float(np.mean(distances[:, 0] <= radii[nearest[:, 0]]))


def main(real_path: str, synthetic_path: str) -> None:
    real, synthetic = np.load(real_path), np.load(synthetic_path)
    precision, recall = share_inside(real, synthetic), share_inside(synthetic, real)
    print(json.dumps({"precision": precision, "recall": recall}))


if __name__ == "__main__":
    main(*sys.argv[1:])
