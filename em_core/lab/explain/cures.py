"""Changes that may mend a run, each to be tried from the same start."""

from collections.abc import Iterator
from typing import Any, NotRequired, TypedDict, cast

from em_core.algorithms.em import EM
from em_core.families.covariance import Variances
from em_core.families.moments import Moments
from em_core.families.parameters import WEIGHTS
from em_core.lab.explain.chain_cures import opened, without_states
from em_core.lab.explain.facts import Facts, widths_of
from em_core.lab.kit.changes import suits
from em_core.lab.kit.hurdles import hurdle_cures
from em_core.lab.kit.strengths import visible_strengths
from em_core.lab.protocol import SomeChoices, Start
from em_core.messages import Message, Template

MOST_ITERATIONS = 100_000

CURE_FLOOR = Template("{stronger:if Stronger floor|Floor}")
CURE_FLOOR_HELP = Template("Let no variance fall below {strength:brief} of the data's own, wide gaps aside.")
CURE_RIDGE = Template("{stronger:if Stronger ridge|Ridge}")
CURE_RIDGE_HELP = Template("Add {strength:brief} to every variance.")
CURE_PRIOR = Template("{stronger:if Stronger prior|Prior}")
CURE_PRIOR_HELP = Template("Pull each component towards a broad one, as a few extra points would.")
CURE_RESEED = Template("Reseed")
CURE_RESEED_HELP = Template("Begin a collapsed component again, on a random point.")
CURE_TIED = Template("Tied shapes")
CURE_TIED_HELP = Template("All components share one covariance, so that none can shrink alone.")
CURE_VARIATIONAL = Template("Variational Bayes")
CURE_VARIATIONAL_HELP = Template(
    "Put a prior on everything: nothing can collapse, and a spare component may fade away."
)
CURE_ITERATIONS = Template("More iterations")
CURE_ITERATIONS_HELP = Template("Allow up to {max_iter:,} iterations.")
CURE_WIDER = Template("Wider start")
CURE_WIDER_HELP = Template("The same components, each wide enough to feel all the points.")
CURE_FEWER = Template("Lower k")
CURE_FEWER_HELP = Template("The same start without the {faulty:one component|components} at fault: k = {k}.")
CURE_OPEN = Template("Open the transitions")
CURE_OPEN_HELP = Template("The same start, with a small chance for every move that is held at 0.")

CURE_WIDTH_FLOOR_HELP = Template("Let no {noun} fall below about {share:.2g} of the data's own.")
CURE_WIDTH_RIDGE_HELP = Template("Add {strength:brief} to the square of every {noun}.")

WIDTH_HELP = {"floor": CURE_WIDTH_FLOOR_HELP, "ridge": CURE_WIDTH_RIDGE_HELP}
"""For a family whose width is not the root of a variance."""
REMEDY_WORDING = {
    "floor": (CURE_FLOOR, CURE_FLOOR_HELP),
    "ridge": (CURE_RIDGE, CURE_RIDGE_HELP),
    "prior": (CURE_PRIOR, CURE_PRIOR_HELP),
    "reseed": (CURE_RESEED, CURE_RESEED_HELP),
}


class Cure(TypedDict):
    """The `settings` to change, and a `start` if that has to change too."""

    label: str
    help: str
    settings: SomeChoices
    start: NotRequired[Start]


def cures(facts: Facts, start: Start, columns: list[str]) -> list[Cure]:
    settings, state = facts.settings, facts.state
    if facts.by_user:
        return []
    found: list[Cure] = []
    faults = state.degenerate or facts.upcoming or facts.reseeded
    if settings.is_mixture and faults:
        thin = any(fault.kind != "empty" for fault in faults)
        found += _remedies(facts, ("floor", "ridge", "prior", "reseed") if thin else ("reseed",))
        if thin and not settings.structure.shared and settings.k > 1:
            found.append(_cure(CURE_TIED, CURE_TIED_HELP, {"covariance": "tied"}))
        found.append(_cure(CURE_VARIATIONAL, CURE_VARIATIONAL_HELP, {"algorithm": "variational", "covariance": "full"}))
        found += _starts(facts, start, {fault.component for fault in faults})
    elif settings.remedy == "ridge" and settings.is_mixture and (state.gain or 0) < -1e-9 * facts.data.total:
        found += _remedies(facts, ("floor", "prior"))
    if state.status == "max_iter" and settings.tol > 0 and settings.max_iter < MOST_ITERATIONS:
        most = min(MOST_ITERATIONS, max(1_000, 10 * settings.max_iter))
        found.append(_cure(CURE_ITERATIONS, CURE_ITERATIONS_HELP, {"max_iter": most}))
    hurdles = cast(list[Cure], hurdle_cures(facts.data, settings, faults, columns))
    return [*hurdles, *(cure for cure in found if suits(settings, cure["settings"]))]


def _cure(label: Template, about: Template, settings: SomeChoices, **details: Any) -> Cure:
    return {
        "label": str(Message(label, **settings, **details)),
        "help": str(Message(about, **settings, **details)),
        "settings": settings,
    }


def _remedies(facts: Facts, names: tuple[str, ...]) -> Iterator[Cure]:
    settings, visible = facts.settings, visible_strengths(facts.data, facts.settings)
    for name in names:
        strength = {"strength": visible[name]} if name in visible else {}
        if name != settings.remedy or visible.get(name, 0) > 2 * settings.strength:
            label, about = REMEDY_WORDING[name]
            if not settings.family.has_covariances:
                about = WIDTH_HELP.get(name, about)
            details = {"noun": settings.family.width_name, "share": visible["floor"] ** 0.5}
            yield _cure(label, about, {"remedy": name, **strength}, stronger=name == settings.remedy, **details)


def _starts(facts: Facts, start: Start, faulty: set[int]) -> Iterator[Cure]:
    em, k = cast(EM, facts.algorithm), facts.settings.k
    declared = {"weights": WEIGHTS, **em.settings.family.parameters}
    if not declared.keys() <= start.keys():
        return
    given = {name: it.as_array(cast(Any, start)[name]) for name, it in declared.items()}
    if any(len(values) != k for values in given.values()):
        return
    if links := opened(start):
        yield _cure(CURE_OPEN, CURE_OPEN_HELP, {}) | {"start": start | links}
    if not facts.settings.fix_covariances and (wide := _widened(em, em.family.read(given))):
        yield _cure(CURE_WIDER, CURE_WIDER_HELP, {}) | {"start": cast(Start, {**start, **wide})}
    if kept := [j for j in range(k) if j not in faulty]:
        given["weights"] *= given["weights"].sum() / given["weights"][kept].sum()
        rest = {**start, **{name: declared[name].as_lists(values[kept]) for name, values in given.items()}}
        rest |= without_states(start, kept)
        yield _cure(CURE_FEWER, CURE_FEWER_HELP, {"k": len(kept)}, faulty=len(faulty)) | {"start": cast(Start, rest)}


def _widened(em: EM, components: Any) -> dict[str, Any]:
    """The parameters that make each component reach all the points, if any is far from doing so."""
    data, family, declared = em.data, em.family, em.settings.family
    if declared.made_for_table:  # Moments would not keep its levels and spikes as they are.
        return {}
    whole = family.moments(components)
    own = components.covariances.variances if declared.has_covariances else whole.covariances.variances
    # About each mean, and not the data's own, so that one in a far corner still feels every point. A line is also as
    # far from the points as its slope takes it.
    reach = data.variance + (whole.means - data.mean) ** 2 + whole.covariances.variances
    reach = reach[:, declared.modelled] - own
    if declared.has_covariances:
        wide = family.describe(components.but(covariances=em.settings.structure.stored(Variances(reach))))
        return {name: wide[name].tolist() for name in declared.held_by("fix_covariances") if (own < reach / 4).any()}
    widened = family.start(Moments(whole.means, Variances(reach)))
    # If its mean decides a component, as an exponential's does, it cannot be wider at the same place.
    if not declared.width_name or not (widths_of(family, widened) > 2 * widths_of(family, components)).any():
        return {}
    return {name: values.tolist() for name, values in family.describe(widened).items()}
