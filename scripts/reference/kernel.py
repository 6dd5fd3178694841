"""scikit-learn's answers for kernel PCA, which generate.py writes to test/data/kernel.json."""

from pathlib import Path

import numpy as np
from sklearn.decomposition import KernelPCA
from sklearn.metrics.pairwise import laplacian_kernel

DATA = Path(__file__).resolve().parents[2] / "test" / "data"
SHOWN_ROWS = 3

# Each model is fitted on the even rows among the first 300 of a data set, and the odd ones are new to it.
CASES = [
    ("iris", {"kernel": "rbf", "nComponents": 4}),
    ("iris", {"kernel": "rbf", "nComponents": 3, "gamma": 2}),
    ("iris", {"kernel": "poly", "nComponents": 3, "degree": 2, "gamma": 0.1, "coef0": 0}),
    ("iris", {"kernel": "poly", "nComponents": 2, "degree": 2.5}),
    ("iris", {"kernel": "poly", "nComponents": 2, "coef0": -2}),
    ("iris", {"kernel": "cosine", "nComponents": 2}),
    ("iris", {"kernel": "linear"}),
    ("iris", {"kernel": "linear", "nComponents": 6}),
    ("iris", {"kernel": "precomputed", "nComponents": 3}),
    ("wine", {"kernel": "rbf", "nComponents": 3, "gamma": 1e-5}),
    ("digits", {"kernel": "rbf", "nComponents": 5, "gamma": 1e-3}),
    ("digits", {"kernel": "poly", "nComponents": 5}),
    ("digits", {"kernel": "cosine", "nComponents": 5}),
]


def halves(name):
    x = np.loadtxt(DATA / f"{name}.csv", delimiter=",", skiprows=1)[:300, :-1]
    return x[::2], x[1::2]


def case_answers(name, options):
    training, new = halves(name)
    parameters = {key: value for key, value in options.items() if key != "nComponents"}
    if options["kernel"] == "precomputed":
        training, new = laplacian_kernel(training, gamma=1), laplacian_kernel(new, training, gamma=1)
    model = KernelPCA(options.get("nComponents"), eigen_solver="dense", **parameters)
    scores = model.fit_transform(training)
    return {
        "data": name,
        "options": options,
        "eigenvalues": model.eigenvalues_,
        "scoresOfFirstRows": scores[:SHOWN_ROWS],
        "scoresOfNewRows": model.transform(new[:SHOWN_ROWS]),
    }


def kernel_answers():
    return [case_answers(name, options) for name, options in CASES]
