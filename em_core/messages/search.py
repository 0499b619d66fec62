"""On the search for the best start, the census of starts, the choice of k, and the bootstrap."""

WORDING = {
    "groups": "groups must have a whole number for each of the {n:plural row}: from 0 to {most}, or -1 for noise.",
    "shortened": "On a problem this large, the search takes fewer iterations unless `max_iter` is changed.",
    "floor_lowered": "A cluster is thinner than the default floor, so strength was {strength:g}.",
    "mostly_lost": (
        "{lost:,} of {starts:,} starts degenerated, and this is the best of the rest. "
        "The data may hold outliers, repeated rows, too few rows for this k, or a flat cluster."
    ),
    "none_sound": "None of {starts:,} starts led to a sound fit. Try a lower k{choice:if , or another covariance|}.",
    "census_start": 'start: a census needs starts that vary. Use "random", "points", "kmeans++" or "kmeans".',
    "no_k": "k is empty. Give the numbers of components to compare, such as range(1, 9).",
    "explicit_start": "start: an explicit start is for one k only. Name a start, or leave it out.",
    "too_many_fits": "That is {count:,} fits, and the limit is {limit}. Try fewer k.",
    "structure_left_out": "The covariance {structure} was left out. {cause}",
    "k_left_out": "k above {count} was left out: the data have only {count:plural distinct row}.",
    "sampled_silhouette": "The silhouette is that of a random sample of {count:,} rows.",
    "degenerate": "Degenerate, and so never a winner: {fits:and}.",
    "by_default": (
        "k = {k} wins only by default: every fit with another k is degenerate. "
        'Remove what they collapse onto, or try the remedy "prior".'
    ),
    "bootstrap_unidentified": (
        "These intervals mean little: {parameters:plural parameter} cannot be identified from "
        "{cells:plural free cell}, and every refit starts from this fit and stays near it."
    ),
    "largest_k": "BIC is best at the largest k that was tried. A larger one may be better still.",
    "ruled": (
        "The column {column:quoted} has {all:if over |}{share:.1%} of the variance, so "
        "{mixture:if the silhouette and the elbow see|the fits and their scores see} little else. "
        "If the columns have different units, use `standardize`."
    ),
    "groups_untabled": "There are {count:,} true groups. A table of them against the clusters shows at most {most}.",
    "intervals": "{level:g}% intervals from {count:plural refit} to resampled rows",
    "stability": "{count:,} of {rows:plural row} {count:one changes|change} cluster in over {share:.0%} of the refits",
    "bootstrap_degenerate": "This fit is degenerate, so its intervals would mean nothing. Find a sound fit first.",
    "bootstrap_size": "This fit has {count:,} numbers, so at most {most:,} refits can be kept. Use fewer columns.",
    "bootstrap_failed": (
        "{failed:,} of {resamples:,} refits degenerated, which leaves too few for intervals. "
        "The fit rests on a few rows. Try a lower k, or a simpler model."
    ),
    "bootstrap_unconverged": "The fit had not converged, so its intervals may lie beside it.",
    "refits_failed": (
        "{failed:,} of {resamples:,} refits degenerated and {failed:one was|were} left out, "
        "so the intervals may be too narrow."
    ),
    "refits_unfinished": "{count:plural refit} reached `max_iter`, so the intervals may be too narrow.",
    "held": "Parameters that were held do not move, and the other intervals take them as known.",
    "small_components": (
        "{count:one Component|Components} {components:and component} {count:one has|have} fewer than 30 rows. "
        "Intervals from so few tend to be too narrow."
    ),
}
