"""The user's forward-backward as a program, and what can be seen to be wrong with its results."""

from typing import Any

import numpy as np

from em_core.data.arrays import Array
from em_core.lab.code.program import RETURNED_WRONG_COUNT, Program
from em_core.lab.code.validation import SLACK
from em_core.messages import Message, Template

CHAIN = "chain"
"""What the page sends in the place of a family's name, since these steps serve every family."""

NAN_AT_STEP = Template(
    "returned {what} that are not finite. Look for 0 / 0: unless each step of a pass is scaled to add up to 1, a long "
    "product underflows."
)
NEGATIVE_NUMBERS = Template("returned negative {what}.{logarithms:if  They look like logarithms: take exp.|}")
INITIAL_NOT_ONE = Template("returned initial probabilities that add up to {total:.7g}, not to 1.")
ROW_NOT_ONE = Template(
    "returned transitions whose row {j:component} adds up to {total:.7g}, not to 1. "
    "{turned:if The columns do: a row is the state that is left, so sum with axis=1|Divide each row by its own sum}."
)
LINKS_NOT_FINITE = Template(
    "returned {what} that are not finite. A state that is never left has no moves to divide by."
)


class ChainProgram(Program):
    """Its functions take densities and transitions, and know nothing of the family."""

    def signatures(self) -> dict[str, str]:
        return {"e_step": "density, initial, transitions", "m_step": "begins, moves"}

    def one_pass(self, name: str, density: Array, *links: Array) -> Array:
        """Call `forward` or `backward`."""
        returned = self._call(name, self.model, density.copy(), *(it.copy() for it in links))
        return self._array(name, returned, "messages", "(T, K)", density.shape)

    def smooth(self, density: Array, initial: Array, transitions: Array) -> tuple[Array, Array]:
        """Call `e_step`."""
        returned = self._call("e_step", self.model, density.copy(), initial.copy(), transitions.copy())
        wanted = {"posteriors": ("(T, K)", density.shape), "moves": ("(K, K)", transitions.shape)}
        return self._pair("e_step", returned, wanted, NAN_AT_STEP)

    def links(self, begins: Array, moves: Array) -> tuple[Array, Array]:
        """Call `m_step`."""
        returned = self._call("m_step", self.model, begins.copy(), moves.copy())
        wanted = {"initial probabilities": ("(K,)", begins.shape), "transitions": ("(K, K)", moves.shape)}
        initial, transitions = self._pair("m_step", returned, wanted, LINKS_NOT_FINITE)
        if abs(initial.sum() - 1) > SLACK:
            raise self.fault("m_step", Message(INITIAL_NOT_ONE, total=initial.sum()))
        totals = transitions.sum(axis=1)
        for j in np.flatnonzero(np.abs(totals - 1) > SLACK).tolist():
            turned = np.allclose(transitions.sum(axis=0), 1)
            raise self.fault("m_step", Message(ROW_NOT_ONE, j=j, total=totals[j], turned=turned))
        return initial / initial.sum(), transitions / totals[:, None]

    def _pair(self, name: str, returned: Any, wanted: dict[str, Any], not_finite: Template) -> tuple[Array, Array]:
        if not isinstance(returned, tuple | list) or len(returned) != len(wanted):
            raise self.fault(name, Message(RETURNED_WRONG_COUNT, count=len(wanted), names=", ".join(wanted)))
        arrays = []
        for value, (what, form) in zip(returned, wanted.items(), strict=True):
            array = self._array(name, value, what, *form)
            if not np.isfinite(array).all():
                raise self.fault(name, Message(not_finite, what=what))
            if array.min() < -SLACK:
                raise self.fault(name, Message(NEGATIVE_NUMBERS, what=what, logarithms=array.max() <= SLACK))
            arrays.append(np.maximum(array, 0.0))
        return arrays[0], arrays[1]


def as_density(log_density: Array) -> Array:
    """Turn the library's log densities (K, T) into what the user's functions take."""
    return np.ascontiguousarray(np.exp(log_density - log_density.max(axis=0)).T)
