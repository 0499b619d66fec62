"""The clusters' colours outside the page. They are apart from the pictures, which need matplotlib."""

# Okabe and Ito's colours in the page's order, without their yellow, which is lost on white.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#882255", "#999933", "#332288", "#44aa99")
NOISE = "#b4b9c0"


def colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]
