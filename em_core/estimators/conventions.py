"""scikit-learn's base class, checks and warning. Where it is not installed, the little of them that a fit needs."""

from importlib import import_module
from inspect import signature
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from em_core.data.arrays import Array
from em_core.data.checks import as_numbers, as_points, check_order, is_frame, names_of
from em_core.data.frames import TEXT_COLUMNS
from em_core.messages import InputError, Template, message_of, refusal
from em_core.settings.checked import UNKNOWN_SETTING

__all__ = ["ConvergenceWarning", "Estimator"]

NOT_FITTED = Template("This GaussianMixture is not fitted yet. Call its fit method first.")
ONLY_NUMBERS = Template(
    "X has text in {columns:names}, and this estimator takes only numbers. Leave the text out, or fit it as "
    'categories with em_core.fit(X, k, family="auto").'
)


def _as_points(X: Any) -> Array:
    try:
        return as_points(X, None, gaps=True)
    except InputError as error:
        cause = message_of(error)
        if cause.template != TEXT_COLUMNS:
            raise
        raise refusal(ONLY_NUMBERS, columns=cause.parameters["columns"]) from None


class Standalone:
    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in signature(type(self)).parameters}

    def set_params(self, **parameters: Any) -> Self:
        for name in parameters.keys() - self.get_params().keys():
            raise refusal(UNKNOWN_SETTING, name=name, names=", ".join(self.get_params()))
        vars(self).update(parameters)
        return self

    def _check_fitted(self) -> None:
        if not hasattr(self, "means_"):
            raise refusal(NOT_FITTED)

    def _rows(self, X: Any, reset: bool) -> Array:
        points, names = _as_points(X), names_of(X)
        if not reset:
            check_order(names, list(getattr(self, "feature_names_in_", ())))
            return points
        self.n_features_in_ = points.shape[1]
        vars(self).pop("feature_names_in_", None)
        if names:
            self.feature_names_in_ = np.array(names, dtype=object)
        return points


try:
    base, validation = import_module("sklearn.base"), import_module("sklearn.utils.validation")
    ConvergenceWarning = import_module("sklearn.exceptions").ConvergenceWarning
except ImportError:
    base, ConvergenceWarning = None, UserWarning  # type: ignore[assignment]

if TYPE_CHECKING or base is None:
    Estimator = Standalone
else:

    class Estimator(base.DensityMixin, base.BaseEstimator):
        def __sklearn_tags__(self):
            tags = super().__sklearn_tags__()
            tags.input_tags.allow_nan = True
            return tags

        def _check_fitted(self):
            validation.check_is_fitted(self)

        def _rows(self, X, reset):
            if is_frame(X):
                _as_points(X)  # It names the columns of text or dates.
            rules = {"dtype": np.float64, "ensure_all_finite": "allow-nan", "ensure_min_samples": 1 + reset}
            rows = validation.validate_data(self, X, reset=reset, **rules)
            if not is_frame(X):
                as_numbers(X, "points", (), gaps=True)  # scikit-learn takes the text "1_2" for 12.
            return rows
