"""EM Lab behind scikit-learn's interface. docs/reference/scikit-learn.md says where the two differ."""

from em_core.estimators.gaussian_mixture import GaussianMixture

__all__ = ["GaussianMixture"]
