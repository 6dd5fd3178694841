"""The answers in test/data/missing.json, for data sets with a fifth of their cells hidden. R needs pcaMethods."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer

HERE = Path(__file__).resolve().parent
DATA = HERE.parents[1] / "test" / "data"
HIDDEN_SHARE = 0.2
FIRST_ROWS = 5


def hidden_cells(shape):
    """Park and Miller's generator, which `hide` in test/support/holes.ts repeats."""
    state, draws = 1, []
    for _ in range(shape[0] * shape[1]):
        state = state * 48271 % 2147483647
        draws.append(state / 2147483647)
    return np.reshape(draws, shape) < HIDDEN_SHARE


def run_r(x, *arguments):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        path.write_text("\n".join(",".join("NA" if np.isnan(v) else str(v) for v in row) for row in x) + "\n")
        printed = subprocess.check_output(["Rscript", HERE / "missing.R", path, *arguments], text=True)
    return np.array(printed.split(), dtype=float)


def table_answers(name, count, scale):
    truth = np.loadtxt(DATA / f"{name}.csv", delimiter=",", skiprows=1)[:, :-1]
    hidden = hidden_cells(truth.shape)
    x = np.where(hidden, np.nan, truth)
    filled = SimpleImputer().fit_transform(x)
    pca = PCA(count, svd_solver="full").fit(filled)
    restored = run_r(x, str(count), "uv" if scale else "none").reshape(x.shape)
    # A scaled fit treats the columns alike, so their errors are measured in their own deviations.
    errors = (restored - truth) / (truth.std(0, ddof=1) if scale else 1)
    answers = {
        "nComponents": count,
        "meanFilled": {
            "explainedVariance": pca.explained_variance_,
            "scoresOfFirstRows": pca.transform(filled[:FIRST_ROWS]),
        },
        # ppca stops early, so only a few digits repeat on another BLAS.
        "ppca": {"scale": scale, "rmse": float(f"{np.sqrt(np.mean(errors[hidden] ** 2)):.4g}")},
    }
    if (~hidden.any(1)).sum() > count:
        answers["prcompSdevOfCompleteCases"] = run_r(x)[:count]
    return answers


def missing_answers():
    return {
        "iris": table_answers("iris", 2, scale=False),
        "wine": table_answers("wine", 3, scale=True),
        "digits": table_answers("digits", 10, scale=False),
    }
