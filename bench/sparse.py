"""Sparse matrices for the benchmark, their true components, and scikit-learn's timings. Prints one JSON value.

Usage: sparse.py NAME K FOLDER. The matrix is written to FOLDER as raw CSR arrays, so that both libraries get the same numbers.
"""

import json
import os
import statistics
import sys
import time
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import TfidfVectorizer

random = np.random.default_rng(0)


def fortunes():
    folder = Path(os.environ.get("FORTUNES", "/usr/share/games/fortunes"))
    files = sorted(path for path in folder.iterdir() if path.is_file() and not path.suffix)
    texts = [text for path in files for text in path.read_text(errors="replace").split("\n%\n") if text.strip()]
    return TfidfVectorizer().fit_transform(texts)


def glosses():
    lines = Path(os.environ.get("WORDNET", "/usr/share/wordnet"), "data.noun").read_text().splitlines()
    return TfidfVectorizer(min_df=2).fit_transform(line.partition("| ")[2] for line in lines if line[0] != " ")


def counts(rows=10_000, columns=5000, kinds=30):
    """Poisson counts, as of genes in cells of several kinds, with columns of very different rates."""
    rates = random.lognormal(0, 1, columns) * random.lognormal(0, 0.7, (kinds, columns))
    rates *= 0.056 / rates.mean()
    return sparse.vstack([sparse.csr_array(random.poisson(rates[kinds * i // rows])[None]) for i in range(rows)])


def noise(rows=10_000, columns=5000):
    """Counts with no structure, whose leading variances nearly tie."""
    return sparse.random_array((rows, columns), density=0.05, rng=random, data_sampler=lambda size: 1 + random.poisson(1, size))


def million(rows=1_000_000, columns=100_000, length=20):
    """Rows of 20 entries, whose columns are drawn with a chance that falls as 1/(j + 100)."""
    places = (100 * (1 + columns / 100) ** random.random(rows * length) - 100).astype(np.int32)
    return sparse.csr_array((random.random(rows * length), places, np.arange(0, rows * length + 1, length)), (rows, columns))


def timed(call):
    times = []
    while len(times) < 3 and sum(times) < 10:
        start = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times), result


name, k, folder = sys.argv[1], int(sys.argv[2]), Path(sys.argv[3])
x = sparse.csr_array(globals()[name](), dtype=np.float64)
x.sum_duplicates()
x.data.tofile(folder / f"{name}.data")
x.indices.astype(np.int32).tofile(folder / f"{name}.indices")
x.indptr.astype(np.int32).tofile(folder / f"{name}.indptr")

fit, model = timed(lambda: PCA(k, svd_solver="arpack", random_state=0).fit(x))
report = {"shape": x.shape, "fit": fit, "transform": timed(lambda: model.transform(x))[0]}
print(json.dumps({**report, "variances": model.explained_variance_.tolist()}))
