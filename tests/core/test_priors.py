"""Priors must leave clear groups as they are, or say that they have not."""

import numpy as np

import em_core


def groups(centres, size=100, seed=0):
    """Round groups of deviation 1, as (groups, rows, columns)."""
    centres = np.array(centres, dtype=float).reshape(len(centres), 1, -1)
    return centres + np.random.default_rng(seed).normal(size=(len(centres), size, centres.shape[-1]))


def widenings(result):
    return [note for note in result.notes if note.startswith("The prior has made")]


def test_the_remedy_prior_says_how_much_it_has_widened_components():
    apart = groups([0, 100])
    result = em_core.fit(np.vstack(apart), 2, remedy="prior")
    times = (np.sqrt(result.covariances.ravel()) / apart.std(axis=(1, 2))).max()
    [note] = widenings(result)
    assert times > 2 and f"components 1 and 2 up to {times:.1f} times as wide" in note
    assert not widenings(em_core.fit(np.vstack(apart), 2, remedy="prior", strength=1e-3))
    assert not widenings(em_core.fit(np.vstack(groups([0, 8])), 2, remedy="prior"))
