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
    "picture": "EM Lab: {summary}. To use the lab, run this cell in a notebook with a kernel.",
    "scene_unreadable": "{path}: the scene file cannot be read: {cause}. Check the path.",
    "not_a_scene": (
        '{path} is not a scene: JSON with "version" and "points", as Share saves it. '
        "For a table, read it first, and give Lab the array or data frame."
    ),
    "scene_version": "{path}: the scene is of version {version}, and this EM Lab reads 1 to {newest}. Update EM Lab.",
    "bad_scene": "{path}: the scene cannot be opened. {cause}",
    "scene_key": '"{key}" must be {wanted}.',
    "scene_columns": "A scene file names its own columns. Leave `columns` out.",
    "continued": "The points changed at iteration {first} of the lab. This result counts its iterations from there.",
}
