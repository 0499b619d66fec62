"""One textbook EM step on 300 points, for stock Pyodide to run. Its last expression is the result."""

import numpy as np

points = np.sin(np.arange(600.0) ** 2).reshape(300, 2)
offsets = points - points[:3, None]
covariances = np.stack([np.eye(2)] * 3)

distances = np.einsum("kni,kij,knj->kn", offsets, np.linalg.inv(covariances), offsets)
densities = np.exp(-distances / 2) / np.sqrt(np.linalg.det(covariances))[:, None]
responsibilities = densities / densities.sum(axis=0)

counts = responsibilities.sum(axis=1)
offsets = points - (responsibilities @ points / counts[:, None])[:, None]
covariances = np.einsum("kn,kni,knj->kij", responsibilities, offsets, offsets) / counts[:, None, None]
float(covariances.sum())
