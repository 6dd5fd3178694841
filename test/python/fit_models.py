"""Fits each model named on stdin, exports it by the recipe in argv[1], and prints scikit-learn's answers."""

import json
import os
import sys

import numpy as np
from sklearn import decomposition

answers = []
for case in json.load(sys.stdin):
    x = np.array(case["rows"], dtype=case["dtype"])
    with np.errstate(invalid="ignore"):  # Constant data has ratios of 0 / 0.
        pca = getattr(decomposition, case["estimator"])(**case["options"]).fit(x)
    os.chdir(case["folder"])
    exec(sys.argv[1], {"pca": pca})
    scores = pca.transform(np.array(case["queries"], dtype=np.float64))
    answers.append({
        "scores": scores.tolist(),
        "restored": pca.inverse_transform(scores).tolist(),
        "variances": pca.explained_variance_.tolist(),
        "ratios": [None if np.isnan(ratio) else ratio for ratio in pca.explained_variance_ratio_.tolist()],
        "noiseVariance": float(pca.noise_variance_),
    })
print(json.dumps(answers))
