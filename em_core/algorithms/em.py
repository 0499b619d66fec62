"""EM, soft or hard, for any family, with everything that can go wrong in a step."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

import numpy as np

from em_core.algorithms.clustering import Clustering
from em_core.algorithms.loop import State, Step, events_of, stop_if_due
from em_core.data.arrays import Array, Indices, Mask
from em_core.data.dataset import Dataset
from em_core.families import bind
from em_core.families.bound import BoundFamily
from em_core.families.degeneracy import DEAD, STARVED, Degeneracy, describe, empty, least_variance
from em_core.families.holding import HoldsParts
from em_core.families.moments import LEAST_WEIGHT, Moments
from em_core.kernels import kernel_for
from em_core.kernels.base import Blocks, Bytes, Expectation, Kernel
from em_core.messages import Message
from em_core.models.mixture import Mixture
from em_core.models.remedies import remedy_for
from em_core.settings.checked import Settings

LEAST_ADJUSTED_BATCH = 4
"""Where a remedy adjusts every step, a batch shares that work too, so it pays with any kernel."""


@dataclass(eq=False)
class MixtureFit:
    family: BoundFamily[Any]
    mixture: Mixture
    objective: float
    log_likelihood: float
    expectation: Expectation | None = None
    """The pass that scored this mixture also prepared the next M-step, so an iteration reads the data only once."""

    @property
    def weights(self) -> Array:
        return self.mixture.weights

    @property
    def moments(self) -> Moments:
        return self.family.moments(self.mixture.components)

    @property
    def means(self) -> Array:
        return self.moments.means

    def describe(self, data: Dataset) -> dict[str, Any]:
        declared = self.family.declared.parameters
        described = self.family.describe(self.mixture.components)
        parameters = {name: declared[name].as_lists(values) for name, values in described.items()}
        if self.family.model.noise:
            parameters["noise_weight"] = float(self.mixture.noise_weight)
            parameters["noise_bounds"] = data.outward(data.noise_bounds).T.tolist()
        return {"log_likelihood": self.log_likelihood, **parameters}


class EM(Clustering[MixtureFit]):
    """EM for a mixture. Another model changes the kernel, adds to `m_step`, and overrides the methods after it."""

    fit_class: type[MixtureFit] = MixtureFit

    def __init__(self, data: Dataset, settings: Settings) -> None:
        super().__init__(data, settings)
        self.family = bind(data, settings)
        self.kernel = self.make_kernel()
        self.remedy = remedy_for(self.family, settings)
        self.holds_weights = bool(settings.held.weights.any())

    def make_kernel(self) -> Kernel:
        kernel = kernel_for(self.family, self.settings.k, hard=not self.settings.traits.soft)
        if not (isinstance(self.family, HoldsParts) and self.family.needs_rows_to_hold(self.settings.held.parts)):
            return kernel
        from em_core.kernels.holding import HoldingKernel

        return HoldingKernel(kernel, self.settings.held.parts)

    def e_step(self, mixture: Mixture) -> MixtureFit:
        return self._scored(mixture, self.kernel.expect(mixture))

    def m_step(self, expectation: Expectation, previous: Mixture) -> Mixture:
        """For one mixture or a batch. The remedy's bounds are not yet enforced."""
        counts = expectation.counts
        if self.holds_weights:
            weights = self.settings.held.fitted_weights(counts, previous.weights, self.data.total, self.settings.noise)
        else:
            weights = np.maximum(counts / self.data.total, LEAST_WEIGHT)
        return Mixture(weights, self.remedy.adjust(expectation.components, counts, previous.components))

    def from_start(self, mixture: Mixture) -> Mixture:
        """Add what else the model needs to the mixture that the settings' start gives."""
        return mixture

    def from_sharing(self, mixture: Mixture, shares: "Array | None" = None) -> Mixture:
        """Add what else the model needs to a start of the search, which was made from `shares` (K, N) if given."""
        return mixture

    def reseeded(self, mixture: Mixture, lost: Mask, iteration: int) -> Mixture:
        found = self.remedy.reseed(mixture, lost, iteration)
        if self.settings.pins is None:
            return found
        from em_core.models.pinning import with_pins

        return with_pins(self.family, self.settings, found)

    def n_parameters(self, fit: MixtureFit) -> int:
        count = self.family.n_parameters(self.settings.k) + self._free_weights
        if self.settings.pins is None:
            return count
        from em_core.models.pinning import pinned_count

        return count - pinned_count(self.family, self.settings)

    def unidentified(self) -> Message | None:
        """Say so if the model has more parameters than any number of such rows could determine."""
        if self.data.known is not None or self.settings.held.whole.any():  # Either can settle what the rows cannot.
            return None
        return self.family.unidentified(self.settings.k, self._free_weights)

    @property
    def _free_weights(self) -> int:
        return self.settings.held.free_weights(self.settings.noise)

    def start(self, parameters: Mixture) -> Step[MixtureFit]:
        """A start below the floor is raised to it, or the first step could lower the likelihood."""
        components, floored, _ = self.remedy.enforce(parameters.components)
        return Step(self.e_step(parameters.but(components=components)), (), events_of("floor", floored))

    def step(self, state: State[MixtureFit]) -> Step[MixtureFit]:
        """The M-step for the responsibilities of `state`, and then the E-step that scores its outcome."""
        before = self._expectation(state.fit)
        remedy = self.remedy
        adjusted = self.m_step(before, state.fit.mixture) if remedy.adjusts else None
        if not (before.exact or self.holds_weights):
            mixture = adjusted or Mixture(before.counts / self.data.total, before.components)
            if after := self.kernel.expect_if_healthy(mixture, remedy.limit):
                return Step(self._scored(mixture, after))

        mixture, floored, collapsed = self._maximize(state.fit, adjusted)
        dead = before.counts < DEAD * self.data.one_row
        lost = collapsed if remedy.keeps_empty else collapsed | dead
        if not lost.any():
            fit = self.e_step(mixture)
            ridged = remedy.holds(mixture.components)
            events = events_of("floor", floored) + events_of("ridge", ridged) + events_of("empty", dead)
            return Step(fit, self._diagnose(fit, floored | ridged, dead) if events else (), events)
        if state.reseeds >= remedy.reseeds:
            return Step(None, self._diagnose(state.fit, collapsed, dead))
        fit = self.e_step(self.reseeded(mixture, lost, state.iteration + 1))
        return Step(fit, (), events_of("reseed", lost), int(lost.sum()))

    def step_many(self, states: Sequence[State[MixtureFit]]) -> list[Step[MixtureFit] | None]:
        """On small data most of a step is spent on calling NumPy, and a batch shares that. It takes no step in which
        anything happens to a component."""
        steps: list[Step[MixtureFit] | None] = [None] * len(states)
        chosen = [index for index, state in enumerate(states) if not state.degenerate]
        if len(chosen) < (LEAST_ADJUSTED_BATCH if self.remedy.adjusts else self.kernel.least_batch):
            return steps
        before = Expectation.stack([self._expectation(states[index].fit) for index in chosen])
        batch = self.m_step(before, Mixture.stack([states[index].fit.mixture for index in chosen]))
        healthy = self.is_healthy(batch.components) & ~self.kernel.lost_digits(before, batch.components)
        healthy &= before.counts.min(axis=-1) > DEAD * self.data.one_row
        if healthy.any():
            if not healthy.all():
                batch = batch[healthy]
            after = self.kernel.expect_many(batch)
            objectives = (after.objective + self.remedy.log_prior(batch.components)).tolist()
            fits = zip(batch.unstack(), objectives, after.log_likelihood.tolist(), after.unstack(), strict=True)
            for index, fit in zip(compress(chosen, healthy), fits, strict=True):
                steps[index] = Step(self.make_fit(*fit))
        return steps

    def is_healthy(self, components: Any) -> Mask:
        """Which mixtures of a batch have no component that has collapsed, or is near the floor or ridge."""
        faulty = self.family.degenerate(components) | self.remedy.near_limit(components)
        healthy: Mask = ~faulty.any(axis=-1)
        return healthy

    def has_settled(self, before: State[MixtureFit], after: State[MixtureFit]) -> bool:
        if not super().has_settled(before, after) or after.reseeds > before.reseeds:
            return False
        # A component with almost no weight cannot move the likelihood, yet it may be growing again.
        return not (self._starved(after.fit) & (self.counts(after.fit) > 1.001 * self.counts(before.fit))).any()

    def finish(self, state: State[MixtureFit]) -> State[MixtureFit]:
        """Name the components that are left without rows. A run that converges with one has failed."""
        fit = state.fit
        starved = self._starved(state.fit)
        remedy = self.remedy
        if not state.iteration:  # Nothing will move, so look one M-step ahead to say what is wrong with the start.
            mixture, floored, collapsed = self._maximize(fit)
            thin = floored | collapsed | remedy.holds(mixture.components)
            return state._replace(degenerate=self._diagnose(fit, thin, starved))
        if state.status == "converged" and starved.any() and not remedy.keeps_empty:
            if state.reseeds < remedy.reseeds:
                fit = self.e_step(self.reseeded(fit.mixture, starved, state.iteration))
                gain = (state.gain or 0.0) + fit.objective - state.objective
                reseeds = state.reseeds + int(starved.sum())
                return stop_if_due(
                    self, State(state.iteration, "running", fit, gain, (), events_of("reseed", starved), reseeds)
                )
            state = state._replace(status="collapsed")
        others = (fault for fault in state.degenerate if not starved[fault.component])
        return state._replace(degenerate=tuple(sorted((*others, *empty(starved)))))

    def own_bound(self, before: Mixture, at: Mixture) -> float | None:
        """Give the lower bound from the E-step of `before`, if it is not a sum over independent rows."""
        return None

    def joint_labels(self, fit: MixtureFit) -> tuple[Indices, float] | None:
        """Give the likeliest labels and their log probability, if the rows' labels depend on each other."""
        return None

    def model_figures(self, fit: MixtureFit) -> dict[str, Any]:
        """Give what a summary has only for this model, as strict JSON."""
        return {}

    def counts(self, fit: MixtureFit) -> Array:
        """Each component's share of the rows."""
        return self._expectation(fit).counts

    def scores(self, fit: MixtureFit, points: "Array | None" = None) -> Blocks:
        """ln(weight x density). A noise component adds a last row."""
        return self.kernel.log_joint(self.data.coordinates_of(points), fit.mixture)

    def responsibilities(self, fit: MixtureFit, points: "Array | None" = None) -> Blocks:
        own_rows = points is None and self.data.kept is None
        return self.kernel.responsibilities(fit.mixture) if own_rows else super().responsibilities(fit, points)

    def will_colour(self) -> None:
        self.kernel.colouring = True

    def responsibility_bytes(self, fit: MixtureFit) -> Bytes:
        own_rows = self.data.kept is None
        return self.kernel.responsibility_bytes(fit.mixture) if own_rows else super().responsibility_bytes(fit)

    def restore(self, entry: Mapping[str, Any]) -> MixtureFit:
        return self.fit_class(self.family, self.mixture_of(entry), entry["objective"], entry["log_likelihood"])

    def mixture_of(self, parameters: Mapping[str, Any]) -> Mixture:
        """From all the parameters of the family, in the user's units."""
        arrays = {name: it.as_array(parameters[name]) for name, it in self.settings.family.parameters.items()}
        return Mixture(np.array(parameters["weights"], dtype=np.float64), self.family.read(arrays))

    def pack(self, fit: MixtureFit) -> Any:
        return fit.objective, fit.log_likelihood, fit.mixture.weights, *self.family.pack(fit.mixture.components)

    def unpack(self, packed: Any) -> MixtureFit:
        objective, log_likelihood, weights, *arrays = packed
        return MixtureFit(self.family, Mixture(weights, self.family.unpack(arrays)), objective, log_likelihood)

    def make_fit(self, mixture: Mixture, objective: float, log_likelihood: float, found: Expectation) -> MixtureFit:
        return self.fit_class(self.family, mixture, objective, log_likelihood, found)

    def _scored(self, mixture: Mixture, expectation: Expectation) -> MixtureFit:
        objective = float(expectation.objective + self.remedy.log_prior(mixture.components))
        return self.make_fit(mixture, objective, float(expectation.log_likelihood), expectation)

    def _expectation(self, fit: MixtureFit) -> Expectation:
        fit.expectation = fit.expectation or self.kernel.expect(fit.mixture)
        return fit.expectation

    def _starved(self, fit: MixtureFit) -> Mask:
        starved: Mask = self.counts(fit) < STARVED * self.data.one_row
        return starved

    def _maximize(self, fit: MixtureFit, adjusted: Mixture | None = None) -> tuple[Mixture, Mask, Mask]:
        """The whole M-step, the components that the floor holds, and those that have collapsed.

        `adjusted` is the outcome of `m_step`, if that is already known.
        """
        expectation = self._expectation(fit)
        mixture = adjusted or self.m_step(expectation, fit.mixture)
        components, floored, collapsed = self.remedy.enforce(mixture.components)
        if self.kernel.lost_digits(expectation, components):
            return self._maximize(replace(fit, expectation=self.kernel.expect_exactly(fit.mixture)))
        return mixture.but(components=components), floored, collapsed

    def _diagnose(self, fit: MixtureFit, thin: Mask, without_rows: Mask) -> tuple[Degeneracy, ...]:
        """Find the rows that the thin components sit on. That takes another pass over the data."""
        data = self.data
        found = list(empty(without_rows))
        components = np.flatnonzero(thin & ~without_rows).tolist()
        limit = self.remedy.limit  # It is for the modelled columns only.
        width = least_variance(data) + (limit.max() if self.settings.family.conditional else limit)
        size = max(1, 4_000_000 // data.n)
        for group in (components[low : low + size] for low in range(0, len(components), size)):
            shares = np.concatenate([block[group] for _, block in self.kernel.responsibilities(fit.mixture)], axis=1)
            found += [describe(data, component, row, width) for component, row in zip(group, shares, strict=True)]
        return tuple(sorted(found))
