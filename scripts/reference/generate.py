"""Writes the reference answers in test/data from scikit-learn, SciPy and R.

    python scripts/reference/generate.py           # rewrite the files
    python scripts/reference/generate.py --check   # compare with them, and fail on a difference

It needs scikit-learn, SciPy and Rscript with pcaMethods, FactoMineR and jsonlite. The tests read only the files.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
from scipy.linalg import orthogonal_procrustes
from scipy.spatial import procrustes
from scipy.spatial.transform import Rotation
from sklearn.decomposition import PCA

from analysis import analysis_answers
from kernel import kernel_answers
from missing import missing_answers
from sparse_texts import sparse_answers

HERE = Path(__file__).resolve().parent
DATA = HERE.parents[1] / "test" / "data"
FIRST_ROWS = 5


def fit(x, n_components, **options):
    return PCA(n_components, svd_solver="full", **options).fit(x)


def dataset_answers(name, count, is_full_rank):
    path = DATA / f"{name}.csv"
    x = np.loadtxt(path, delimiter=",", skiprows=1)[:, :-1]
    first = x[:FIRST_ROWS]
    pca, two = fit(x, count), fit(x, 2)
    answers = {
        "nComponents": count,
        "mean": pca.mean_,
        "explainedVariance": pca.explained_variance_,
        "explainedVarianceRatio": pca.explained_variance_ratio_,
        "singularValues": pca.singular_values_,
        "components": pca.components_,
        "scoresOfFirstRows": pca.transform(first),
        "whitenedScoresOfFirstRows": fit(x, count, whiten=True).transform(first),
        "twoComponents": {
            "noiseVariance": two.noise_variance_,
            "logLikelihoodOfFirstRows": two.score_samples(first),
            "reconstructionOfFirstRows": two.inverse_transform(two.transform(first)),
        },
        "componentsFor95Percent": fit(x, 0.95).n_components_,
    }
    # R refuses to scale a constant column, and scikit-learn's 'mle' then depends on rounding.
    if is_full_rank:
        printed = subprocess.check_output(["Rscript", HERE / "prcomp.R", path], text=True)
        answers["componentsByMle"] = fit(x, "mle").n_components_
        answers["prcompScaledSdev"] = [float(line) for line in printed.split()]
    return answers


def kabsch_answers():
    random = np.random.RandomState(0)

    def point_sets(dimensions, mirrored=False, gain=1):
        moving = random.normal(size=(8, dimensions)) * np.linspace(3, 1, dimensions) + 5
        turn = np.linalg.qr(random.normal(size=(dimensions, dimensions)))[0]
        turn[0] *= np.sign(np.linalg.det(turn)) * (-1 if mirrored else 1)
        target = gain * moving @ turn.T - 2 + random.normal(size=moving.shape) / 5
        return moving.round(3), target.round(3)

    def case(name, moving, target, **options):
        weights = options.get("weights", np.ones(len(moving)))
        centers = [np.average(x, 0, weights) * options.get("center", True) for x in (moving, target)]
        source, goal = moving - centers[0], target - centers[1]
        scale = 1.0
        if options.get("allowReflection"):
            rotation = orthogonal_procrustes(source, goal)[0].T
        else:
            rotation = Rotation.align_vectors(goal, source, weights)[0].as_matrix()
        if options.get("allowScaling"):
            # procrustes brings both sets to length 1 before it scales the second.
            fitted = procrustes(target, moving)[1]
            scale = np.linalg.norm(fitted) * np.linalg.norm(goal) / np.linalg.norm(source)
        gaps = scale * source @ rotation.T - goal
        return {
            "name": name,
            "moving": moving,
            "target": target,
            "options": options,
            "rotation": rotation,
            "translation": centers[1] - scale * rotation @ centers[0],
            "scale": scale,
            "rmsd": np.sqrt(np.average((gaps**2).sum(1), weights=weights)),
        }

    return [
        case("noisy points", *point_sets(3)),
        case("weighted points", *point_sets(3), weights=[1, 0, 2.5, 4, 0.1, 1, 3, 1]),
        case("a turn about the origin", *point_sets(3), center=False),
        case("a mirror image", *point_sets(3, mirrored=True)),
        case("an allowed reflection", *point_sets(3, mirrored=True), allowReflection=True),
        case("scaled points", *point_sets(3, gain=2.5), allowScaling=True, allowReflection=True),
        case("two dimensions", *point_sets(2), allowReflection=True),
        case("five dimensions", *point_sets(5, mirrored=True), allowReflection=True),
    ]


def mle_answers():
    """Spectra that fade into their noise, so that every term of the evidence can tip the count."""
    random = np.random.RandomState(0)
    cases = []
    for _ in range(40):
        columns = random.randint(3, 13)
        rows = columns + random.randint(5, 200)
        signal = random.uniform(1, 9) * random.uniform(0.3, 0.8) ** np.arange(columns)
        x = random.normal(size=(rows, columns)) * np.sqrt(1 + signal)
        variances = fit(x, None).explained_variance_
        cases.append({"nSamples": rows, "variances": variances, "count": fit(x, "mle").n_components_})
    return cases


def differences(found, stored, place):
    """Another BLAS may change the last digits."""
    if isinstance(found, dict) and isinstance(stored, dict) and found.keys() == stored.keys():
        for key in found:
            yield from differences(found[key], stored[key], f"{place}.{key}")
    elif isinstance(found, list) and isinstance(stored, list) and len(found) == len(stored):
        for i, pair in enumerate(zip(found, stored)):
            yield from differences(*pair, f"{place}[{i}]")
    elif isinstance(found, float) and isinstance(stored, float):
        if not np.isclose(found, stored, rtol=1e-10, atol=1e-11):
            yield f"{place} is {stored}, but should be {found}"
    elif found != stored:
        yield f"{place} differs"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--check", action="store_true", help="compare with the files instead of writing them")
    is_check = parser.parse_args().check
    files = {
        "expected.json": {
            "iris": dataset_answers("iris", 4, is_full_rank=True),
            "wine": dataset_answers("wine", 13, is_full_rank=True),
            "digits": dataset_answers("digits", 16, is_full_rank=False),
        },
        "kabsch.json": kabsch_answers(),
        "mle.json": mle_answers(),
        "kernel.json": kernel_answers(),
        "missing.json": missing_answers(),
        "sparse.json": sparse_answers(),
        "analysis.json": analysis_answers(),
    }
    problems = []
    for name, answers in files.items():
        text = json.dumps(answers, indent=1, default=lambda value: value.tolist())
        if is_check:
            problems += differences(json.loads(text), json.loads((DATA / name).read_text()), name)
        else:
            (DATA / name).write_text(text)
    print("\n".join(problems) or f"{', '.join(files)} {'agree' if is_check else 'written'}")
    sys.exit(1 if problems else 0)


if __name__ == "__main__":
    main()
