"""Prints the milliseconds that NumPy takes for a parallel analysis of a file of float32 rows, with 100 shuffles."""

import sys
import time

import numpy as np

x = np.fromfile(sys.argv[1], np.float32).reshape(int(sys.argv[2]), -1).astype(float)
start = time.perf_counter()
columns = np.ascontiguousarray(((x - x.mean(0)) / x.std(0, ddof=1)).T)
random = np.random.default_rng(0)
spectra = []
for _ in range(101):
    is_tall = len(columns) <= len(x)
    spectra.append(np.linalg.eigvalsh(columns @ columns.T if is_tall else columns.T @ columns))
    random.permuted(columns, axis=1, out=columns)
np.quantile(spectra[1:], 0.95, axis=0)
print(1000 * (time.perf_counter() - start))
