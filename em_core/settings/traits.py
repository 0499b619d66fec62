"""What there is to know about each algorithm. Other code asks for a trait, and never for an algorithm's name."""

from typing import NamedTuple


class Traits(NamedTuple):
    label: str
    help: str
    objective: str
    """What it improves."""
    mixture: bool = False
    """It fits a density, and raises a likelihood. The others lower a cost."""
    soft: bool = False
    """It shares a row among the components. The others give it wholly to one."""
    medoids: bool = False
    """Its centres are rows of the data."""
    variational: bool = False
    """It fits a distribution over the parameters, and raises a lower bound on the evidence."""
    group: str = "cluster"
    centre: str = "centre"
    """These two are its words for a group of rows, and for the middle of one."""


TRAITS = {
    "em": Traits(
        "EM",
        "Each point is shared among the components, by how well each explains it.",
        "log-likelihood",
        mixture=True,
        soft=True,
        group="component",
        centre="mean",
    ),
    "hard-em": Traits(
        "Hard EM",
        "Each point goes wholly to its likeliest component.",
        "classification log-likelihood",
        mixture=True,
        group="component",
        centre="mean",
    ),
    "kmeans": Traits(
        "k-means",
        "Each point goes to the nearest centre, and centres move to their points' mean.",
        "within-cluster sum of squares",
    ),
    "kmedoids": Traits(
        "k-medoids",
        "Centres are actual points, swapped one at a time to shorten the distances.",
        "total distance to the medoids",
        medoids=True,
        centre="medoid",
    ),
    "variational": Traits(
        "Variational Bayes",
        "Like EM with a prior on everything: nothing collapses, and spare components fade away.",
        "evidence lower bound",
        mixture=True,
        soft=True,
        variational=True,
        group="component",
        centre="mean",
    ),
}
