"""Which parameters an iteration changed most. A change is told only if it shows in the digits that are given."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from em_core.algorithms.loop import State
from em_core.families.family import Family
from em_core.lab.explain.chain_story import largest_change
from em_core.lab.explain.facts import Facts
from em_core.messages import Message, Template

MOST_DIGITS = 6

MEDOID_SWAPPED = Template("Medoid {j:component} was swapped from {old:rows} to {new:rows}.")
CENTRE_MOVED = Template("{centre:capital} {j:component} moved{several:if  furthest,|} by {distance:digits 3}.")
CURVE_MOVED = Template("Curve {j:component} moved{several:if  furthest,|} by {distance:digits 3} on average.")
NO_CENTRE_MOVED = Template("No {centre} moved.")
WEIGHT_CHANGED = Template("Weight {j:component} went from {old:.0%} to {new:.0%}.")
NOISE_CHANGED = Template("The weight of the noise went from {old:.0%} to {new:.0%}.")
PARAMETER_CHANGED = Template(
    "The {noun} of {j:component}{column} went from {old:digits {digits}} to {new:digits {digits}}."
)
FOR_LEVEL = Template(" for {level:quoted} in the column {name:quoted}")
IN_COLUMN = Template(" for the column {name:quoted}")


def moves(facts: Facts, previous: State[Any]) -> Iterator[Message]:
    old, new, family = previous.fit, facts.state.fit, facts.settings.family
    if facts.traits.medoids:
        if new.swap:
            yield Message(MEDOID_SWAPPED, j=new.medoids.index(new.swap[1]), old=new.swap[:1], new=new.swap[1:])
        return
    if family.chooses_structure:
        distances = np.sqrt((((new.means - old.means) * facts.data.scale) ** 2).sum(axis=1))
        j = int(distances.argmax())
        template = CENTRE_MOVED if distances[j] > 1e-14 * facts.data.scale.min() else NO_CENTRE_MOVED
        yield Message(template, centre=facts.traits.centre, j=j, several=facts.settings.k > 1, distance=distances[j])
    if not facts.traits.mixture:
        return
    if family.has_curves:
        before, after = (fit.family.curves(fit.mixture.components)[:, 0] for fit in (old, new))
        distances = np.abs(after - before).mean(axis=1)
        j = int(distances.argmax())
        template = CURVE_MOVED if distances[j] > 0 else NO_CENTRE_MOVED
        yield Message(template, centre="curve", j=j, several=facts.settings.k > 1, distance=distances[j])
    yield from _own_parameters(facts, old, new)
    j = int(np.abs(new.weights - old.weights).argmax())
    if facts.settings.is_chain:
        yield from largest_change(facts, previous)
    elif f"{old.weights[j]:.0%}" != f"{new.weights[j]:.0%}":
        yield Message(WEIGHT_CHANGED, j=j, old=old.weights[j], new=new.weights[j])
    if facts.settings.noise and f"{old.mixture.noise_weight:.0%}" != f"{new.mixture.noise_weight:.0%}":
        yield Message(NOISE_CHANGED, old=old.mixture.noise_weight, new=new.mixture.noise_weight)
    if (
        _has_derived_width(family)
        and (earlier := facts.deviations_of(previous)).all()
        and (now := facts.deviations).all()
    ):
        j = int(np.abs(np.log(now / earlier)).argmax())
        if f"{earlier[j]:.1e}" != f"{now[j]:.1e}":
            yield Message(
                PARAMETER_CHANGED, noun=family.width_name, j=j, column="", old=earlier[j], new=now[j], digits=2
            )


def _has_derived_width(family: Family) -> bool:
    """Whether it has a width that is not simply one of its parameters, whose changes are told anyway."""
    if family.made_for_table:  # The widths of its parts are of different kinds.
        return False
    return family.width_name not in (None, *(parameter.noun for parameter in family.parameters.values()))


def _own_parameters(facts: Facts, *fits: Any) -> Iterator[Message]:
    """The largest change in each parameter that is neither a centre nor a covariance."""
    family, declared = fits[0].family, facts.settings.family
    columns = facts.data.names or [str(column + 1) for column in range(facts.data.d)]
    before, after = (family.describe(fit.mixture.components) for fit in fits)
    for name, parameter in declared.parameters.items():
        is_centre = declared.chooses_structure and parameter.role == "location"
        is_spread = parameter.held_by == "fix_covariances" or parameter.role == "covariance"
        if is_centre or is_spread or not parameter.listed:
            continue
        old, new = (values[name].reshape(facts.settings.k, -1) for values in (before, after))
        j, place = divmod(int(np.abs(new - old).argmax()), old.shape[1])
        pair = {"old": old[j, place], "new": new[j, place]}
        digits = [n for n in range(3, MOST_DIGITS + 1) if len({f"{value:.{n - 1}e}" for value in pair.values()}) > 1]
        if not digits:
            continue
        noun, where = parameter.noun, None
        own = columns if parameter.columns is None else [columns[at] for at in parameter.columns]
        if parameter.levels:
            column, level = [(at, it) for at, levels in enumerate(parameter.levels) for it in levels][place]
            where = Message(FOR_LEVEL, level=level, name=own[column])
        elif (old.shape[1] > 1 or len(own) < len(columns)) and tuple(parameter.axes) in (("d",), ("p",)):
            where = Message(IN_COLUMN, name=own[place])
        elif old.shape[1] > 1:
            noun = parameter.titles(columns)[place]
        yield Message(PARAMETER_CHANGED, noun=noun, j=j, column=where or "", digits=digits[0], **pair)
