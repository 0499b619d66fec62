"""The assignment problem."""

import numpy as np

from em_core.data.arrays import Array


def best_matching(gains: Array) -> list[int | None]:
    """The column for each row of `gains` that makes their sum greatest, with none used twice.

    This is the Hungarian method. Each row in turn joins by the cheapest path of reassignments that ends in a free
    column. The potentials keep the reduced costs from being negative, so Dijkstra's search finds that path.
    """
    size = max(gains.shape)
    costs = np.zeros((size, size))
    costs[: gains.shape[0], : gains.shape[1]] = -gains
    row_potentials, column_potentials = np.zeros(size), np.zeros(size + 1)
    owners = np.full(size + 1, -1)  # The row that has each column. The last is where a new row waits.
    for row in range(size):
        owners[column := size] = row
        distances, before, reached = np.full(size, np.inf), np.full(size, size), np.zeros(size + 1, dtype=bool)
        while owners[column] >= 0:
            reached[column] = True
            reduced = costs[owners[column]] - row_potentials[owners[column]] - column_potentials[:size]
            nearer = ~reached[:size] & (reduced < distances)
            distances[nearer], before[nearer] = reduced[nearer], column
            column = int(np.where(reached[:size], np.inf, distances).argmin())
            step = distances[column]
            row_potentials[owners[reached]] += step
            column_potentials[reached] -= step
            distances -= step
        while column != size:
            owners[column], column = owners[before[column]], int(before[column])
    columns = owners[:size].argsort()[: len(gains)].tolist()
    return [column if column < gains.shape[1] else None for column in columns]
