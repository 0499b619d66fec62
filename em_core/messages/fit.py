"""On how a run went, and on what its result cannot do."""

WORDING = {
    "empty": (
        "{group:capital} {component:component} is empty: it is responsible for no row. Try another start, or a lower k."
    ),
    "held": (
        "Component {component:component} is held up by the {remedy}, at whose scale it sits on {place}. The likelihood "
        "depends on the strength, so do not compare it with others. "
        "If that is a real, tight cluster, lower the strength."
    ),
    "collapsed": (
        "Component {component:component} collapsed onto {place}. There the likelihood grows without bound."
        "{ended:if  The parameters shown are the last finite ones.|} "
        'Try a wider start, a lower k or the remedy "prior".'
    ),
    "place": "{shape}, {count:plural row} in all: {rows:rows}",
    "point": "one point",
    "line": "a line",
    "flat": "a line or plane",
    "recovered": "The floor held up component {components:and component} on the way, but no longer does.",
    "reseeded": (
        "A collapsed component was reseeded {times:plural time}, which can lower the objective."
        "{spent:if  That is the limit: they keep collapsing.|}"
    ),
    "relocated": "A centre with no rows was moved to the row that was fitted worst, {times:plural time}.",
    "doubtful": (
        "Component {component:component} rests on the weight of only {rows:.1f} rows, and may be an accident of "
        'this sample. Try a lower k, or the remedy "prior".'
    ),
    "widened": (
        "The prior has made {count:one component|components} {components:and component} up to {times:,.1f} times as "
        "wide as {count:one its|their} rows are. {cure}"
    ),
    "weaker_prior": 'Its scale is that of all the data, gaps included. Lower `strength`, or use the remedy "floor".',
    "narrower_prior": "Give a smaller `covariance_prior` or `mean_precision_prior`.",
    "twins": (
        "Components {components:and component} are practically the same, so this is a fit with fewer components. "
        "Try a lower k, or another start."
    ),
    "unclaimed": (
        "Component {component:component} is slight, and the likeliest for no row. It may fit noise; try a lower k."
    ),
    "unseen": (
        "The rows of component {component:component} have no value in {columns:and}. "
        "Its mean and spread there, and the values that it fills in, are arbitrary."
    ),
    "unidentified": (
        "With k = {k}, {parameters:plural parameter} cannot be identified from {cells:plural free cell} (the "
        "frequencies of the possible rows){enough:if , because one parameter is redundant in this model|}. Very "
        "different values fit equally well, however many rows there are. Use a lower k, or more columns."
    ),
    "common_value": (
        "In {column}, {share:.0%} of the rows have the one value {value:.10g}, and a component collapses onto it. "
        "Leave that column out, or fit the rows with {value:.10g} and the other rows separately."
    ),
    "vetoed": (
        "An unseen value decided the label of {rows:rows}. {count:one It|The first} fits component "
        "{component:component} best, but has {value:.10g} in {column}, which no fitted row of that component had. "
        'That alone rules the component out. To leave such values a small chance, fit with the remedy "prior".'
    ),
    "not_converged": "The run had not converged after {iterations:plural iteration}. Raise `max_iter` to go on.",
    "ridge_fell": "The objective fell in the last iteration. A ridge can do that; a floor or a prior cannot.",
    "sampled_medoids": (
        "With over {most:,} rows, medoids were sought in a sample of {sample:,}. "
        "The cost and the labels are those of all the rows."
    ),
    "faded": "{used:plural component} {used:one is|are} in use. The other {faded:,} faded: they hold almost no rows.",
    "gaussian_tails": (
        "The degrees of freedom of component {components:and component} reached their limit, {dof:g}. "
        "Such tails are no heavier than a Gaussian's."
    ),
    "nothing_to_impute": 'impute needs a fit that keeps missing cells. Fit with `missing` set to "keep".',
    "plot_view": 'view must be "principal" or "discriminant". It uses all the columns, so give no `columns` with it.',
    "no_such_view": "view needs two or more columns, and components with a centre: not lines or counts. Leave it out.",
    "plot_few": "columns names {count}, and every pair is drawn of at most {most}. For an overview, name none.",
    "plot_columns": "columns must list some of {names:names 20}, by name or by number from 0.",
    "standardised": "Columns were standardised. Means and covariances are in the original units, distances are not.",
    "no_density": '{method} needs a density, and "{algorithm}" has none. Fit with the algorithm "em".',
}
