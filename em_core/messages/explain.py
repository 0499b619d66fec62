"""The Explain tab: the account of an iteration, Bayes' rule for one point, cures, and how a cure came out.

These are worded by em_core/lab/explain/formatter.py, which adds the specifications {x:digits 3} and {x:objective}.
"""

_TITLES = {
    "title_collapsed": "Collapsed",
    "title_empty": "A {group} is empty",
    "title_held": "Held up by the {remedy}",
    "title_degenerate": "Degenerate",
    "title_reseeded": "Reseeded",
    "title_coming": "About to {thin:if collapse|lose a component}",
    "title_twins": "Two components coincide",
    "title_converged": "Converged",
    "title_max_iter": "Out of iterations",
    "title_half": "After the {half}-step",
    "title_running": "{rising:if Climbing|Under way}",
    "title_start": "The start",
    "title_resumed": "{edited:if The points changed|Carrying on}",
}

_STEPS = {
    "paragraph": "{items:sentences}",
    "points_changed": (
        "There are now {n:plural point}, and the run carries on from where it stood. The {objective} was "
        "{before:objective} and is {now:objective}, but sums over different points cannot be compared."
    ),
    "points_changed_bound": (
        "There are now {n:plural point}, and the run carries on from where it stood. The next iteration gives a new "
        "bound, which cannot be compared with that of other points."
    ),
    "beginning": (
        "{resumed:if The run is taken up from here|Nothing has been fitted yet}. Over the {n:plural point}{weighted}, "
        "the {objective} is {now:objective}; {rises:if higher|lower} is better."
    ),
    "total_weight": ", which count as {total:,.7g} in all",
    "only_scored": "The limit on iterations is 0, so this start is only scored.",
    "latent": (
        "What is hidden is which component each point came from{noise:if , or whether it is noise|}: those assignments "
        "are the latent variables."
    ),
    "latent_cells": "The missing cells are hidden too.",
    "latent_parameters": "Variational Bayes takes the parameters to be uncertain too, and fits a distribution to them.",
    "e_step_user": "Your E-step has coloured the points.",
    "e_step_soft": (
        "The E-step shares each point among the components{noise:if  and the noise|} by Bayes' rule, and moves nothing."
    ),
    "e_step_hard": (
        "The E-step gives each point wholly to its likeliest component{noise:if  or to the noise|}, and moves nothing."
    ),
    "e_step_variational": (
        "The E-step shares each point among the components, and moves nothing. It is Bayes' rule with a discount for "
        "components that rest on few points."
    ),
    "e_step_cells": "It also finds what each component expects of a missing cell, and how uncertain that is.",
    "e_step_nearest": "The assignment step gives each point to its nearest {centre}.",
    "m_step_user": "Your M-step comes next.",
    "m_step_mixture": "The M-step then refits each component's {free:and} to the points so assigned.",
    "m_step_variational": "The M-step then updates the distribution of each {free:and}, from the prior and the points.",
    "m_step_centres": "The update then moves each centre to the mean of its points.",
    "m_step_medoids": "The update then looks for the swap of a medoid for another point that shortens the total most.",
    "old_colours": "The colours are still those of the last E-step.",
    "largest_share": "The largest share, {share:.0%}, goes to {noise:if the noise|{group} {j:component}}.",
    "no_point": "No point",
    "some_points": "{n:plural point}{ringed:if  (ringed)|}",
    "switched_soft": "{who} {many:if have|has} a new likeliest component.",
    "switched_hard": "{who} changed {group}.",
    "shared": "{n:plural point} {n:one is|are} shared, with no component above {sure:.0%}.",
    "noise": "{n:plural point} {n:one is|are} likelier to be noise than to be from any one component.",
    "no_noise": "No point is labelled as noise.",
    "slightest": "Far points count for less: {rows:rows} counts least, as {influence:digits 2} of a point.",
    "faded": "Component{n:one |s} {js:and component} faded, to less than half a point's worth{n:one | each}.",
    "in_use": "{used} of the {k} components {used:one is|are} in use.",
    "swapped": "Medoid {j:component} was swapped from {old:rows} to {new:rows}.",
    "moved": "{centre:capital} {j:component} moved{several:if  furthest,|} by {distance:digits 3}.",
    "unmoved": "No {centre} moved.",
    "weight_changed": "Weight {j:component} went from {old:.0%} to {new:.0%}.",
    "noise_changed": "The weight of the noise went from {old:.0%} to {new:.0%}.",
    "parameter_changed": (
        "The {noun} of {j:component}{column} went from {old:digits {digits}} to {new:digits {digits}}."
    ),
    "in_column": " for the column {name:quoted}",
    "first_bound": (
        "The {objective} is {now:objective}. It also pays for what the parameters learn from the points, so it cannot "
        "be compared with a log-likelihood, such as the start's."
    ),
    "objective_stayed": "The {objective} stayed at {now:objective}.",
    "objective_changed": "The {objective} {rose:if rose|fell} by {change:digits 3} to {now:objective}.",
    "fell_user": "An exact step of EM never does that, though a ridge, a prior or hard assignment can.",
    "fell_reseed": "A reseed is not a step of EM, so it can lose ground.",
    "fell_ridge": (
        "The ridge is added after the M-step has found the best covariances, so the step can lose ground. "
        "A floor or a prior is part of what is maximised, and cannot."
    ),
    "limit": (
        "The run reached its limit of {limit:plural iteration}. "
        "{tolerant:if It had not converged|A tolerance of 0 never stops early}."
    ),
    "settled_mixture": "The gains have died away, so the run has come to rest.",
    "settled_centres": "The centres have come to rest on the means of their points.",
    "settled_medoids": "No swap that was tried shortens the total distance.",
    "local": "That need not be the best fit: another start may end elsewhere.",
}

_FAULTS = {
    "one_point": "one point, {rows:rows}",
    "one_spot": "one spot shared by {more:if at least |}{n:plural point} ({rows:rows})",
    "band": "a narrow band of {more:if at least |}{n:plural point} ({rows:rows})",
    "flat": "a line{plane:if  or plane|} through {more:if at least |}{n:plural point} ({rows:rows})",
    "worth": "{count:digits 2} points' worth",
    "no_worth": "no points' worth",
    "empty_component": "Component {j:component} is empty: it holds {worth} of responsibility.",
    "empty_centre": (
        "Centre {j:component} is the nearest to no point."
        "{running:if  The next iteration moves it to the point that is fitted worst.|}"
    ),
    "empty_medoid": (
        "Cluster {j:component} is empty: under this distance its medoid ties with another, which takes all the points."
    ),
    "held": "Component {j:component} sits on {place}. The {remedy} holds its {noun} at {width:digits 3}.",
    "thin": "Component {j:component} has only {place} to fit. Its {noun} is {width:digits 3}.",
    "collapsed": (
        "Component {j:component} collapsed onto {place}. This M-step took its {noun} from "
        "{width:digits 3} to zero, within rounding, so the plot keeps the last finite parameters."
    ),
    "also": "Also degenerate: {js:and component}.",
    "why_empty": (
        "Every point is explained far better by another component{noise:if  or by the noise|}, so the M-step has "
        "nothing to refit this one to. The likelihood stays finite, but the mixture has fewer components than were "
        "asked for."
    ),
    "why_soft": (
        "The narrower a component, the less it claims of other points, and so the narrower the M-step makes it."
    ),
    "why_hard": "Hard EM fits a component to its own points alone, and these have no spread in some direction.",
    "why_diagonal": "Here its points share one value in some column.",
    "why_few": "It takes {needed} points to give a covariance of {d} columns any volume.",
    "why_exact": "A regression passes exactly through any {d} points: it takes {needed} to leave a residual.",
    "singularity": (
        "As the width goes to zero, the density there goes to infinity, and the likelihood with it. "
        "That is a singularity of the likelihood: not a local optimum, and not a good fit."
    ),
    "still_degenerate": (
        "That keeps the density finite, but the fit is still degenerate: the {remedy} sets this width, not the data, "
        "so the likelihood depends on the strength.{many:if  If the points are a real, tight cluster, lower it.|}"
    ),
    "gave_up": "Reseeding gave up after {tries} tries.",
    "next": "in the next iteration",
    "later": "{n} iterations from now",
    "will_empty": (
        "Component {j:component} holds {worth} of responsibility. "
        "{user:if Under plain EM it would|It will} be found empty {when}."
    ),
    "will_thin": (
        "Component {j:component} holds {worth} of responsibility, and its {noun} is {width:digits 3}. "
        "{user:if Under plain EM it would|It will} {held:if rest on the {remedy}, over|collapse onto} {place}, {when}."
    ),
    "reseeded": "Component {j:component} {cause}, so it was reseeded: it begins again on a random point.",
    "had_failed": "had collapsed or emptied",
    "had_emptied": "had no points left",
    "had_collapsed": "had collapsed onto {place}",
    "relocated": "Centre {j:component} had no points, so it was moved to the point that was fitted worst.",
    "widened": "The start was thinner than the floor allows, so the floor widened {js:and component}.",
}

_ONE_POINT = {
    "bayes_soft": "Each responsibility is that component's product divided by the sum.",
    "bayes_hard": "Hard EM gives the whole point to the largest product, that of {noise:if the noise|{j:component}}.",
    "bayes_user": "The last column is from your E-step. By Bayes' rule it would be each product divided by the sum.",
    "all_underflow": "Every product here would round to 0 as a float, and 0/0 is no answer, so EM works in logarithms.",
    "some_underflow": "The smallest is beyond a float, and is worked out from its logarithm.",
    "density": "A density is not a probability: it can be far above 1.",
    "discount": "The discount is for a component's uncertain parameters: the fewer its points, the less it claims.",
    "no_discount": "The start is an ordinary mixture, so nothing is discounted yet.",
    "of_counts": "Each probability is that of exactly {d:one this count|these counts}.",
    "of_response": "Each density is that of the last column, given the {others:one first|others}.",
    "of_observed": "This row lacks {n:plural cell}, so each density is that of the cells that it has.",
    "of_noise": "The noise gives every point the same {discrete:if probability|density}.",
    "influence": "By its distance from {j:component}, its share there counts {influence:digits 2} times for the mean.",
    "left_out": "This row is left out of the fit.",
    "nearest": (
        "There are no probabilities here: the nearest {centre}, {j:component}, takes the whole point. "
        "{squared:if The square of that|That} distance, {cost:digits 3}, is its part of the total."
        "{standardised:if  Distances are between standardised columns.|}"
    ),
}

_CURES = {
    "cure_floor": "{stronger:if Stronger floor|Floor}",
    "cure_floor_help": "Let no variance fall below {strength:brief} of the data's own, wide gaps aside.",
    "cure_ridge": "{stronger:if Stronger ridge|Ridge}",
    "cure_ridge_help": "Add {strength:brief} to every variance.",
    "cure_prior": "{stronger:if Stronger prior|Prior}",
    "cure_prior_help": "Pull each component towards a broad one, as a few extra points would.",
    "cure_reseed": "Reseed",
    "cure_reseed_help": "Begin a collapsed component again, on a random point.",
    "cure_tied": "Tied shapes",
    "cure_tied_help": "All components share one covariance, so that none can shrink alone.",
    "cure_variational": "Variational Bayes",
    "cure_variational_help": "Put a prior on everything: nothing can collapse, and a spare component may fade away.",
    "cure_iterations": "More iterations",
    "cure_iterations_help": "Allow up to {max_iter:,} iterations.",
    "cure_wider": "Wider start",
    "cure_wider_help": "The same components, each wide enough to feel all the points.",
    "cure_fewer": "Lower k",
    "cure_fewer_help": "The same start without the {faulty:one component|components} at fault: k = {k}.",
}

_VERDICTS = {
    "flaw_empty": "{j:component} is empty: it has no points left",
    "flaw_held": "{j:component} sits on {place}, held up by the {remedy}",
    "flaw_collapsed": "{j:component} collapsed onto {place}",
    "flaw_few": "{j:component} holds only {count:.1f} points' worth",
    "flaw_point": "one point",
    "flaw_flat": "a line{plane:if  or plane|}{running:if | through {n:plural point}}",
    "two_flaws": "{first}, and {second}",
    "more_flaws": "{first}; {n} more at fault",
    "failed": "Not cured.",
    "failed_why": "After {iterations:plural iteration}, {flaws}.",
    "degenerate": "Still degenerate.",
    "degenerate_why": "The likelihood stays finite, but {flaws}.",
    "unfinished": "No collapse so far.",
    "unfinished_why": "The run had not converged after {iterations:plural iteration}.",
    "twins": "No collapse,",
    "twins_why": "but {twins:and component} have become one.",
    "doubtful": "No collapse,",
    "doubtful_why": "but {flaws}: hardly a cluster. A lower k may suit better.",
    "cured": "Cured.",
    "cured_why": "It converged in {iterations:plural iteration}, and no component is degenerate.",
}

WORDING = _TITLES | _STEPS | _FAULTS | _ONE_POINT | _CURES | _VERDICTS
