"""The true answers, from NumPy in float64, and the timings of the Python peers. Prints one JSON value.

Usage: peers.py TASK FILE ROWS COLUMNS K, where FILE holds raw float32 and a K of 0 means all components.
"""

import json
import statistics
import sys
import time

import numpy as np

task, path = sys.argv[1:3]
rows, columns, k = map(int, sys.argv[3:6])
x = np.fromfile(path, np.float32).reshape(rows, columns)


def timed(call, seconds=1.0):
    """The median in milliseconds after one warm-up, as in timing.ts, and the last result."""
    result, times = call(), []
    while len(times) < 3 or (sum(times) < seconds and len(times) < 1000):
        start = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times), result


def truth():
    centered = x - x.mean(axis=0, dtype=np.float64)
    is_tall = rows >= columns
    values, vectors = np.linalg.eigh(centered.T @ centered if is_tall else centered @ centered.T)
    values, vectors = np.maximum(values[::-1], 0), vectors.T[::-1][: k + 16 if k else None]
    if not is_tall:
        vectors = vectors @ centered
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return {"variances": (values / (rows - 1)).tolist(), "components": vectors.tolist()}


def fit_report(fit):
    ms, model = timed(fit)
    return {"ms": ms, "variances": model.explained_variance_.tolist()}


def sklearn_fit():
    from sklearn.decomposition import PCA

    return fit_report(lambda: PCA(k or None, random_state=0).fit(x))


def sklearn_incremental():
    from sklearn.decomposition import IncrementalPCA

    return fit_report(lambda: IncrementalPCA(k, batch_size=2000).fit(x))


def sklearn_round_trip():
    from sklearn.decomposition import PCA

    fit, model = timed(lambda: PCA(k, random_state=0).fit(x))
    transform, scores = timed(lambda: model.transform(x))
    return {"fit": fit, "transform": transform, "inverseTransform": timed(lambda: model.inverse_transform(scores))[0]}


def numpy_eigh():
    wide = x.astype(np.float64)
    gram = wide.T @ wide
    ms, (values, _) = timed(lambda: np.linalg.eigh(gram))
    return {"ms": ms, "values": values[::-1].tolist()}


def sklearn_features():
    import pickle

    from scipy.linalg import orthogonal_procrustes
    from sklearn.decomposition import PCA, IncrementalPCA
    from sklearn.preprocessing import StandardScaler

    model = PCA(k).fit(x)
    scores, mirrored = model.transform(x), x[:, ::-1].copy()
    calls = {
        "Standardizer.fit": lambda: StandardScaler().fit(x),
        "Whitener.fit": lambda: PCA(whiten=True).fit(x),
        "fit to a share of 0.6": lambda: PCA(0.6).fit(x),
        "fit with 'mle'": lambda: PCA("mle").fit(x),
        "transform": lambda: model.transform(x),
        "inverseTransform": lambda: model.inverse_transform(scores),
        "logLikelihood": lambda: model.score_samples(x),
        "kabsch": lambda: orthogonal_procrustes(x - x.mean(0), mirrored - mirrored.mean(0)),
        "IncrementalPCA, batches of 256": lambda: IncrementalPCA(k, batch_size=256).fit(x),
        "save and load": lambda: pickle.loads(pickle.dumps(model)),
    }
    return {name: timed(call, 0.3)[0] for name, call in calls.items()}


def kernel_pca(**options):
    from sklearn.decomposition import KernelPCA

    return KernelPCA(k, kernel="rbf", random_state=0, **options)


def kernel_rows():
    """Pixels are brought between 0 and 1, which suits the default gamma."""
    return x / np.float32(255) if columns == 784 else x


def sklearn_kernel():
    """The times of scikit-learn's default solver, and the true eigenvalues from float64."""
    data, model = kernel_rows(), kernel_pca()
    start = time.perf_counter()
    model.fit(data)
    first = 1000 * (time.perf_counter() - start)
    # As in timing.ts, a long call is run once.
    fit = first if first > 2500 else timed(lambda: kernel_pca().fit(data))[0]
    transform = timed(lambda: model.transform(data[:1000]), 0.3)[0]
    exact = kernel_pca(eigen_solver="arpack").fit(data.astype(np.float64))
    return {"fit": fit, "transform": transform, "eigenvalues": exact.eigenvalues_.tolist()}


def torch_lowrank():
    """The fastest settings of torch.pca_lowrank whose variances are right to 1e-4, with the data on the GPU."""
    import torch

    wanted = np.array(truth()["variances"][:k])
    on_gpu = torch.from_numpy(x).cuda()

    def fit(width, passes):
        _, singular, axes = torch.pca_lowrank(on_gpu, q=width, niter=passes)
        axes.cpu()
        return singular[:k].double().cpu().numpy() ** 2 / (rows - 1)

    found = []
    for width in {min(rows, columns, width) for width in (k + 10, 2 * k + 10, 4 * k + 10)}:
        for passes in (0, 1, 2, 3, 4, 6, 8, 12, 16, 24, 32):
            if all(np.abs(fit(width, passes) / wanted - 1).max() <= 1e-4 for _ in range(3)):
                ms, variances = timed(lambda: fit(width, passes), 0.3)
                found.append({"ms": ms, "variances": variances.tolist()})
                break
    return min(found, key=lambda report: report["ms"], default=None)


def versions():
    import sklearn

    return f"scikit-learn {sklearn.__version__}"


print(json.dumps(globals()[task]()))
