"""On the values that a family can take, and on mistakes in a family that the user wrote."""

WORDING = {
    "outside_support": (
        '{points}, {rows:rows}, {column}: the family "{family}" needs numbers {positive:if above 0|from 0 up}, '
        "and this is {value}. Leave such rows out, or use another `family`."
    ),
    "dependent_columns": (
        'The family "{family}" cannot keep a row with a missing cell: its density is not the product of one for each '
        'column. Set `missing` to "drop".'
    ),
    "name_taken": 'The name "{family}" is that of a built-in family. Give your family another name.',
    "support": 'The family "{family}" has the support {found!r}. Use {known:or}.',
    "no_parameters": (
        'The family "{family}" declares no parameters. Add them with their roles, as in '
        'parameters = {{"centre": "location", "width": "scale"}}.'
    ),
    "parameter_name": (
        'The family "{family}" cannot have a parameter named {name!r}: it must be a Python name that results do not '
        "already use. Rename it."
    ),
    "role": 'The family "{family}" gives its parameter "{name}" the role {found!r}. Use {known:or}.',
    "axes": (
        'The family "{family}" gives its parameter "{name}" the axes {found!r}. '
        'Each must be "d", "p" or a whole number from 1.'
    ),
    "no_density": 'The family "{family}" has no method log_density. Add one that takes x and each parameter by name.',
    "no_sampler": 'The family "{family}" has no method sample, so no rows can be drawn from it. Add one.',
    "raised": (
        'The method {method} of the family "{family}" raised {kind}: {cause}. '
        "It is called for one component, with the parameters by name."
    ),
    "density_shape": (
        'log_density of the family "{family}" returned the shape {found} for x of the shape {given}. '
        "Return one number for each row: add .sum(axis=1) if it has one for each cell."
    ),
    "sample_shape": 'sample of the family "{family}" returned the shape {found}. Return the shape {shape}.',
    "answer": '{method} of the family "{family}" must return a dict of all its parameters, with the shapes {shapes}.',
}
