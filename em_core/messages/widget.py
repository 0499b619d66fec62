"""What the lab in a notebook says to Python."""

WORDING = {
    "no_anywidget": "The lab in a notebook needs anywidget. Install it with: pip install anywidget",
    "no_script": "The lab cannot be shown, because its script could not be built from this clone. {cause}",
    "no_points": "The lab has no points yet. Paint some, or set lab.points.",
    "too_many": "There are {count:,} {noun}, and the lab takes at most {limit:,}. em_core.fit takes more.",
    "blank_row": "points, {rows:rows}: every value is missing, so the lab cannot draw it. Remove such rows.",
    "weightless": "`sample_weight`, {rows:rows}: the lab needs a weight above 0 for each row. Remove such rows.",
    "own_metric": "The lab takes a `metric` only by its name. For a function or a matrix, use em_core.fit.",
    "settings_type": 'lab.settings must be a dict, such as {{"k": 3}}, not {kind}.',
    "not_an_attribute": 'A lab keeps {name} among its settings. Write lab.settings["{name}"].',
    "in_scikit_terms": (
        "In scikit-learn's terms, the ridge's strength is reg_covar, here {strength:g}. "
        "It counts components from 0, so component 1 is means_[0]."
    ),
    "sound": "No fault was found. It has converged, no component has collapsed, and other starts do no better.",
    "continued": "The points changed at iteration {first} of the lab. This result counts its iterations from there.",
}
