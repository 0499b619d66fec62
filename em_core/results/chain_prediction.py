"""What a chain says of any rows. They are in order, and each is judged with the rest of its sequence."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from em_core.data import sampling
from em_core.data.arrays import Array, Indices, Mask
from em_core.data.checks import MAX_CELLS, names_of
from em_core.data.order import RowValues, as_row_values, read_order, taken_from
from em_core.data.row_values import place_of
from em_core.data.timeline import make_timeline
from em_core.kernels.chain.forward_backward import Messages
from em_core.kernels.chain.kernel import ChainKernel, Sequences
from em_core.kernels.chain.lanes import Lanes
from em_core.messages import Message, Template, refusal
from em_core.models.chain import Chain, walk
from em_core.results.prediction import NOTHING_TO_IMPUTE, Forecast, Predictor
from em_core.settings.checked import OPTIONS, check_value
from em_core.settings.options import ORDER_SETTINGS

UNSEEN_BEGINNING = 1e-3
"""An initial probability below this says that no fitted sequence began in the state."""

BEGINNING_DECIDED = Template(
    "No fitted sequence began in state {state:component}, and that alone keeps {rows:rows} out of it. "
    "Do not trust the first labels of {count:one that sequence|those sequences}."
)


class ChainPredictor(Predictor):
    """New rows are one sequence, unless `in_order` says otherwise."""

    firsts: "Mask | None" = None
    """Which of the new rows begin a sequence."""
    order_notes: tuple[Message, ...] = ()

    def in_order(self, points: Any, by_row: Mapping[str, Any]) -> tuple[Predictor, Any, Mapping[str, Any]]:
        """Take `sequences` and `time` from `by_row`, or else from the columns that had them in the fit."""
        if points is None:
            return self, points, by_row
        others = dict(by_row)
        names = names_of(points)
        found: dict[str, RowValues | None] = dict.fromkeys(ORDER_SETTINGS)
        for setting in found:
            given = others.pop(setting, None)
            fitted = getattr(self.settings, setting)
            if given is None and fitted and fitted.name and place_of(fitted.name, names) is not None:
                given = fitted.name
            if given is not None:
                points, names, found[setting] = taken_from(points, names, setting, as_row_values(setting, given))
        if not any(found.values()):
            return self, points, others
        predictor = ChainPredictor(*self)
        predictor.firsts, notes = read_order(len(points), found["sequences"], found["time"])
        predictor.order_notes = tuple(notes)
        return predictor, points, others

    def predict(self, points: Any) -> Indices:
        return self._sequences(points).path(self._chain)

    def predict_proba(self, points: Any) -> Array:
        return np.ascontiguousarray(self._sequences(points).smooth(self._chain).posteriors[0].T)

    def score_samples(self, points: Any) -> Array:
        """Score each row, given the earlier ones of its sequence. The scores add up to the log-likelihood."""
        sequences = self._sequences(points)
        places = sequences.timeline.places
        scores = np.full(len(sequences.timeline), np.nan)
        scores[places] = sequences.smooth(self._chain).log_predictive[0, places]
        return scores

    def messages(self, points: Any) -> Messages:
        """Give the arithmetic of forward-backward for each row, as arrays (n, K)."""
        return Messages(*(it.T for it in self._sequences(points).messages(self._chain)))

    def impute(self, points: Any) -> Array:
        if self.missing != "keep" or (points is None and self.settings.missing != "keep"):
            raise refusal(NOTHING_TO_IMPUTE)
        table = self._checked(points)[0]
        table = self.data.points if table is None else table
        family = self._em("impute", table).family
        expected = family.impute(self.data.coordinates_of(table), self._chain.components, self.predict_proba(points).T)
        return np.where(np.isnan(table), self.data.outward(expected.T), table)

    def predict_response(self, points: Any) -> Forecast:
        """Weigh each line by its state's probability, given the responses of the earlier rows."""
        lines = super().predict_response(points).components
        if points is not None and np.shape(points)[-1] < self.data.d:
            points = np.column_stack([points, np.full(len(lines), np.nan)])
        return Forecast((self.messages(points).past * lines).sum(axis=1), lines)

    def notes(self, points: Any) -> list[Message]:
        return [] if points is None else [*self.order_notes, *self._on_beginnings(self._sequences(points))]

    def sample(self, n: int, seed: int, predictors: "str | Array" = "rows") -> tuple[Array, Indices]:
        """Draw one sequence of n rows."""
        n = check_value(OPTIONS["seed"]._replace(name="n", range=(1, MAX_CELLS // 20 // self.data.d)), n)
        rng = sampling.stream(check_value(OPTIONS["seed"], seed))
        firsts = np.arange(n) == 0 if self.firsts is None else self.firsts
        states = walk(self._chain.initial, self._chain.transitions, firsts, rng)
        return self.data.outward(self.emitted(states, rng, predictors)), states

    @property
    def _chain(self) -> Chain:
        chain: Chain = self.fit.mixture
        return chain

    def _firsts_of(self, table: Array) -> Mask:
        """Find which new rows begin a sequence. The fitted rows keep their sequences if they are given again."""
        if self.firsts is not None:
            return self.firsts
        data = self.data
        rows = slice(None) if data.kept is None else data.kept
        are_own = table.shape == data.points.shape and np.array_equal(table[rows], data.points[rows], equal_nan=True)
        return data.timeline.firsts if data.timeline is not None and are_own else np.arange(len(table)) == 0

    def _sequences(self, points: Any) -> Sequences:
        table, dropped = self._checked(points)
        em = self._em("predict", table)
        if table is None:
            assert isinstance(em.kernel, ChainKernel)
            return em.kernel.sequences
        observed = np.ones(len(table)) if dropped is None else np.where(dropped, 0.0, 1.0)
        timeline = replace(make_timeline(self._firsts_of(table), observed), weights=np.ones(len(table)))
        x = self.data.coordinates_of(table[timeline.places])
        return Sequences(em.family, x, timeline, Lanes(timeline, self.settings.k))

    def _on_beginnings(self, sequences: Sequences) -> list[Message]:
        """Say where a label is decided by `initial`, which a fit of few sequences takes from very few rows."""
        chain = self._chain
        unseen = (chain.initial > 0) & (chain.initial < UNSEEN_BEGINNING)
        if not unseen.any():
            return []
        starts = sequences.timeline.starts
        free = np.where(chain.initial > 0, chain.weights, 0.0)
        rivals = sequences.path(chain.but(initial=free / free.sum()))[starts]
        kept_out = unseen[rivals] & (rivals != sequences.path(chain)[starts])
        if not kept_out.any():
            return []
        state = int(rivals[kept_out][0])
        rows = starts[kept_out & (rivals == state)].tolist()
        return [Message(BEGINNING_DECIDED, state=state, rows=rows, count=len(rows))]
