"""The answers in test/data/analysis.json. R needs FactoMineR and jsonlite."""

import json
import subprocess
from pathlib import Path

import numpy as np
from scipy import stats
from sklearn.decomposition import PCA

HERE = Path(__file__).resolve().parent
DATA = HERE.parents[1] / "test" / "data"
CASES = [("iris", 2, False), ("iris", 3, True), ("wine", 3, True), ("wine", 6, True), ("digits", 7, False)]


def arranged(loadings):
    """R's d × k loadings as k × d, largest first and with each row's largest entry positive; and how they moved."""
    rows = np.array(loadings).T
    signs = np.sign(rows[range(len(rows)), np.abs(rows).argmax(1)])
    move = np.diag(signs)[np.argsort(-(rows**2).sum(1))]
    return move @ rows, move


def limits(x, count, confidence):
    n = len(x)
    pca = PCA(count, svd_solver="full").fit(x)
    errors = ((x - pca.inverse_transform(pca.transform(x))) ** 2).sum(1)
    mean, variance = errors.mean(), errors.var(ddof=1)
    return {
        "confidence": confidence,
        "t2": count * (n**2 - 1) / (n * (n - count)) * stats.f.ppf(confidence, count, n - count),
        "q": variance / (2 * mean) * stats.chi2.ppf(confidence, 2 * mean**2 / variance),
    }


def case_answers(name, count, scale):
    path = DATA / f"{name}.csv"
    r = json.loads(subprocess.check_output(["Rscript", HERE / "analysis.R", path, str(count), str(scale)]))
    x = np.loadtxt(path, delimiter=",", skiprows=1)[:, :-1]
    if scale:
        x = x / x.std(0, ddof=1)
    promax, move = arranged(r["promax"])
    coord, signs = arranged(r["coord"])
    return {
        "name": name,
        "options": {"nComponents": count, "scale": scale},
        "varimax": arranged(r["varimax"])[0],
        "rawVarimax": arranged(r["rawVarimax"])[0],
        "promax": promax,
        "promaxCorrelation": move @ np.array(r["promaxCorrelation"]) @ move.T,
        "factoMineR": {
            "loading": coord,
            "correlation": signs @ np.array(r["cor"]).T,
            "cos2": np.array(r["cos2"]).T,
            "contribution": np.array(r["contrib"]).T,
        },
        "limits": [limits(x, count, confidence) for confidence in (0.5, 0.95, 0.999)],
    }


def analysis_answers():
    return [case_answers(*case) for case in CASES]
