"""What the menus and the table of settings know of the family "networks". Its methods are in networks.py."""

from em_core.families.family import Family
from em_core.families.option import Option
from em_core.families.parameters import Parameter

HIDDEN_UNITS = Option(
    "hidden_units",
    "integer",
    4,
    "Hidden units",
    "The size of each network. A unit adds one bend, and too many can fit the noise.",
    range=(1, 32),
)


class NetworkDeclaration(Family):
    name = "networks"
    label = "Neural networks"
    help = "Each component is a small neural network that predicts the last column from the others."
    options = (HIDDEN_UNITS,)
    hidden_units = HIDDEN_UNITS.default
    completed_by = "em_core.families.networks:Networks"

    predicts = True
    climbs = True
    parameters = {
        "offsets": Parameter("location", "", "offset", "c", listed=False),
        "output_weights": Parameter("real", ["hidden_units"], "output weight", "v", listed=False),
        "input_weights": Parameter("real", ["p", "hidden_units"], "input weight", "w", listed=False),
        "biases": Parameter("real", ["hidden_units"], "bias", "b", listed=False),
        "sigmas": Parameter("scale", "", "residual sd", "σ"),
    }
