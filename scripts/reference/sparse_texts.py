"""scikit-learn's answers for the word counts of the definitions."""

import csv
from pathlib import Path

from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.feature_extraction.text import CountVectorizer

DATA = Path(__file__).resolve().parents[2] / "test" / "data"


def sparse_answers():
    with open(DATA / "definitions.csv", newline="") as file:
        texts = [row["definition"] for row in csv.DictReader(file)]
    x = CountVectorizer(token_pattern="[a-z]{2,}", dtype=float).fit_transform(texts)

    def fit(**options):
        return PCA(10, svd_solver="arpack", random_state=0, **options).fit(x)

    pca = fit()
    return {
        "shape": x.shape,
        "explainedVariance": pca.explained_variance_,
        "explainedVarianceRatio": pca.explained_variance_ratio_,
        "noiseVariance": pca.noise_variance_,
        "scoresOfFirstRows": pca.transform(x[:5]),
        "whitenedScoresOfFirstRows": fit(whiten=True).transform(x[:5]),
        "logLikelihoodOfFirstRows": pca.score_samples(x[:5].toarray()),
        "uncenteredSingularValues": TruncatedSVD(10, algorithm="arpack", random_state=0).fit(x).singular_values_,
    }
