"""On saved models, on finding their columns, and on mixtures that are typed."""

SAVE = "Write one with em-lab fit --save, with a result's save method, or with the page's Export."

WORDING = {
    # Saving
    "own_metric": "metric is a function or a matrix, which a model file cannot hold. Use a metric's name.",
    "same_names": "Two columns are named {column:quoted}, and a saved model finds its columns by name. Rename one.",
    "unusable": 'This fit has collapsed too far to be saved: {cause} Fit again with the remedy "floor" or "prior".',
    # Reading
    "too_large": "{name} is larger than {limit:,} MB, so it is not a saved model.",
    "not_json": "{name} is not a saved model: it is not JSON. " + SAVE,
    "foreign": '{name} is not a saved model: it has no "format": "em-lab-model". ' + SAVE,
    "a_result": "{name} is a result as JSON, which lacks the columns' names and the scaling of a saved model. " + SAVE,
    "newer": (
        "{name} is a model of version {version}, from a newer EM Lab. This one reads version {known}. Upgrade EM Lab."
    ),
    "needs_family": (
        "{name} is a model of {family:quoted}, a family that its author wrote. A model file holds no code, "
        "so give that family as `family`."
    ),
    "other_family": (
        "{name} is a model of the family {family:quoted}, and `family` is {given:quoted} with other parameters "
        "or another name. Give the family that it was fitted with."
    ),
    "broken": "{name} is damaged: it is cut short, or no longer JSON ({cause}). Save the model again.",
    "damaged": "{name} is damaged: {cause} Save the model again.",
    "fault": "{key:quoted} must {need}.",
    "need_whole": "be a whole number from 1",
    "need_object": "be a JSON object",
    "need_setting": "be among the settings, as one word or number",
    "need_names": "be null, or {count:plural different name}",
    "need_width": "have a number for each column",
    "need_number": "be a number",
    "need_numbers": "be an array of {shape} numbers",
    "need_array": "be an array of numbers",
    "need_range": "lie from {low:g} to {high:g}",
    "need_shares": "add up to 1",
    "need_unscaled": "leave the values as they are, for this family",
    "need_pairs": "have each column's low before its high",
    "need_definite": "be symmetric and positive definite",
    # Columns
    "absent": (
        "{source} lacks the model's column{count:one |s} {columns:names 20}. Its columns are {names:names 20}. "
        "{way_out}"
    ),
    "name_them": "If they have other names there, give all of them with <columns>, in the model's order.",
    "rename_them": "Add or rename what is lacking. An array is taken in the model's order.",
    "ambiguous": (
        "{source}: the model's column {column:quoted} could be any of the columns {numbers:and} (counting from 1). "
        "Rename those that are not meant."
    ),
    "unnamed_width": (
        "The model has {d:plural column} without names, and {source} has {count} to use: {columns:names}. "
        "Give the model's with <columns>, in its order."
    ),
    "no_complete_row": (
        "{name}: every row lacks a value in {columns:names}, which the model needs. Fill them in"
        '{kept:if |, or for a Gaussian mixture set <missing> to "keep"}.'
    ),
    "chosen_count": "<columns> names {count:plural column}, and the model has {d}. Give one for each, in its order.",
    "chosen_order": "<columns> has {column:quoted} in another place than the model. Its order is {names:names 20}.",
    "by_position": "There are no names to go by, so the model's columns were taken by position: {columns:names 20}.",
    "taken_for": "Columns were taken for those of the model: {pairs:and}.",
    "pair": "{name:quoted} for {other:quoted}",
    # Typed mixtures
    "typed_lacks": 'mixture has no {names:names}. The family "{family}" needs an entry of that for each component.',
    "typed_family": 'mixture is of the family "{found}", and `family` is "{family}". Give the same one.',
    "typed_list": 'mixture, "{name}": give a list with an entry for each component.',
    "typed_setting": '{name:setting} has no meaning for the family "{family}". Leave it out, or give another `family`.',
    "typed_fault": "mixture is written like a start, and has a fault as one: {cause}",
    "noise_needs_bounds": "Noise needs a box to fill. Give `bounds`, with a low and a high for each column.",
    "bounds_of_counts": "`bounds` must be counts that the family can give: whole, from 0 up to any `trials`.",
}
