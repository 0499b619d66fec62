"""A run whose steps are the user's. The library scores each outcome, and says whether it has collapsed."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from em_core.algorithms.em import EM, MixtureFit
from em_core.algorithms.loop import State, Step
from em_core.data.arrays import Array, Mask
from em_core.data.dataset import Dataset
from em_core.families.covariance import symmetric
from em_core.families.degeneracy import DEAD, Degeneracy, describe, empty, least_variance
from em_core.families.moments import LEAST_WEIGHT
from em_core.lab.code import validation
from em_core.lab.code.parameters import Parameters
from em_core.lab.code.program import COMPLAINT_OF_FUNCTION, Program
from em_core.messages import Message, Template
from em_core.settings.checked import Settings

NEARLY_FLAT = 1e-9
"""A variance, as a share of the data's, that rounding in another layout of the sums could turn into 0 or less."""
FALL = 1e-9
"""A loss of log-likelihood, for each row, that is more than rounding."""

NO_WIDTH = Template(
    "returned a {name} for component {j:component} "
    "{matrix:if whose variance is 0 or less in some direction|of 0 or less}.{spread:if  Its points do not lie on a "
    "point or line.|}"
)
NO_LIKELIHOOD = Template("returned parameters under which the points have no finite likelihood.")
REMARK_ON_FALL = Template(
    "The log-likelihood fell by {loss:.3g} at iteration {iteration}. "
    "Exact EM never lets it fall, though a ridge, a prior or hard assignment can."
)
REMARK_ON_HELD = Template(
    "Component {js:and component} sits on a single point or line, and only your code keeps it from collapsing. "
    "The log-likelihood depends on how wide you keep it."
)


@dataclass(eq=False, kw_only=True)
class UserFit(MixtureFit):
    """A mixture that the library has scored, with the user's own numbers for it and their E-step of those."""

    parameters: Parameters
    resp: Array

    def describe(self, data: Dataset) -> dict[str, Any]:
        """The user's numbers have not been through the library's change of units."""
        return super().describe(data) | {name: part.tolist() for name, part in self.parameters.arrays.items()}


class UserEM(EM):
    """`settings` are those of plain EM with no remedy. `remarks` gathers, by kind, what looks wrong but can go on."""

    def __init__(self, program: Program, data: Dataset, settings: Settings) -> None:
        super().__init__(data, settings)
        self.program, self.remarks = program, dict[str, Message]()

    def first_parameters(self, start: Mapping[str, Any] | None) -> Parameters:
        """Read a whole start. With none, the user's `initialize` draws one."""
        return self.within_limits(Parameters.of(self.settings, start)) if start else self.draw_start()

    def draw_start(self) -> Parameters:
        mixture = self.program.initialize(self.data.points, self.settings)
        if flaw := validation.not_a_mixture(mixture, self.family):
            raise self.program.fault("initialize", flaw)
        for component in np.flatnonzero(self._singular(mixture)).tolist():
            raise self.program.fault("initialize", self._no_width(component, spread=False))
        return self.tidied(mixture)

    def tidied(self, mixture: Parameters) -> Parameters:
        """Without the rounding that would make these parameters an illegal start."""
        weights = mixture["weights"]
        with np.errstate(all="ignore"):
            mixture = self.within_limits(mixture).but(weights=np.maximum(weights / weights.sum(), LEAST_WEIGHT))
            if (covariances := mixture.arrays.get("covariances")) is not None:
                return mixture.but(covariances=symmetric(covariances))
        return mixture

    def within_limits(self, mixture: Parameters) -> Parameters:
        names = (
            name
            for name in self.settings.family.parameters
            if name not in self.settings.family.held_by("fix_covariances")
        )
        return mixture.but(**{name: np.clip(mixture[name], *self.family.limits(name)) for name in names})

    def start(self, parameters: Any) -> Step[Any]:
        return Step(self._with_user_e_step(self.e_step(self.mixture_of(parameters.arrays)), parameters))

    def restore(self, entry: Mapping[str, Any]) -> UserFit:
        return self._with_user_e_step(super().restore(entry), Parameters.of(self.settings, entry))

    def step(self, state: State[Any]) -> Step[Any]:
        parameters, faults = self._user_m_step(state.fit)
        if faults:
            return Step(None, faults)
        step = self.start(parameters)
        assert step.fit
        gain = step.fit.objective - state.objective
        if not np.isfinite(gain):
            raise self.program.fault("m_step", Message(NO_LIKELIHOOD))
        if gain < -FALL * self.data.n and "fall" not in self.remarks:
            self.remarks["fall"] = Message(REMARK_ON_FALL, loss=-gain, iteration=state.iteration + 1)
        return step

    def counts(self, fit: Any) -> Array:
        counts: Array = fit.resp.sum(axis=0)
        return counts

    def finish(self, state: State[Any]) -> State[Any]:
        if not state.iteration:
            return state
        self._remark_on_held(state.fit, self._starved(state.fit))
        return super().finish(state)

    def _with_user_e_step(self, fit: MixtureFit, parameters: Parameters) -> UserFit:
        x = self.data.points
        resp = validation.e_step(self.program, x, parameters)
        if flaw := validation.not_finite(x, parameters, resp):
            raise self.program.fault("e_step", flaw)
        if "shares" not in self.remarks and (flaw := validation.not_shares(x, parameters, resp)):
            self.remarks["shares"] = Message(COMPLAINT_OF_FUNCTION, function="e_step", complaint=flaw)
        return UserFit(**vars(fit), parameters=parameters, resp=resp)

    def _user_m_step(self, before: UserFit) -> tuple[Parameters, tuple[Degeneracy, ...]]:
        """The user's M-step, and the components that did not survive it."""
        data, resp = self.data, before.resp
        mixture = self.program.m_step(data.points, resp, before.parameters)
        finite = np.all([np.isfinite(part).reshape(mixture.k, -1).all(axis=1) for part in mixture], axis=0)
        broken = self._singular(mixture)
        dead = (np.abs(resp).sum(axis=0) < DEAD) & (broken | ~finite | ~(mixture["weights"] * data.n >= DEAD))
        if not dead.any() and (flaw := validation.not_a_mixture(mixture, self.family)):
            raise self.program.fault("m_step", flaw)
        faults = list(empty(dead))
        for component in np.flatnonzero(broken & ~dead).tolist():
            if not self._flat(before)[component]:
                raise self.program.fault("m_step", self._no_width(component, spread=True))
            faults.append(describe(data, component, resp[:, component], least_variance(data)))
        return self.tidied(mixture), tuple(sorted(faults))

    def _remark_on_held(self, fit: UserFit, starved: Mask) -> None:
        if self.settings.family.width_name and (held := np.flatnonzero(self._flat(fit) & ~starved).tolist()):
            self.remarks["held"] = Message(REMARK_ON_HELD, js=held)

    def _no_width(self, component: int, *, spread: bool) -> Message:
        parameter = self.settings.family.parameters[self.settings.family.held_by("fix_covariances")[0]]
        return Message(NO_WIDTH, name=parameter.noun, matrix=parameter.axes, j=component, spread=spread)

    def _flat(self, fit: UserFit) -> Mask:
        """Which components have all their points on a point, line or plane."""
        with np.errstate(all="ignore"):
            refitted = self.family.maximize(np.abs(fit.resp.T), fit.mixture.components)
        flat: Mask = np.linalg.eigvalsh(np.nan_to_num(refitted.covariances.matrices))[:, 0] < NEARLY_FLAT
        return flat

    def _singular(self, mixture: Parameters) -> Mask:
        with np.errstate(all="ignore"):
            return self.family.degenerate(self.family.read(mixture.arrays)) & bool(self.settings.family.width_name)
