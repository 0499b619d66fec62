"""The picture of a fit."""

from collections.abc import Sequence

from em_core.families.family import Family
from em_core.messages import Template, refusal
from em_core.pictures.categories import Categories
from em_core.pictures.counts import Counts
from em_core.pictures.densities import Densities
from em_core.pictures.drawing import Drawing
from em_core.pictures.ellipses import Ellipses
from em_core.pictures.lines import Lines
from em_core.pictures.pairs import Pairs
from em_core.pictures.planes import Discriminant, Overview, Principal
from em_core.pictures.row_trials import RowTrials
from em_core.pictures.sequences import Sequences
from em_core.pictures.style import Picture
from em_core.results.axes import FEW_COLUMNS
from em_core.results.fitted import Fitted, run_of

VIEWS = {"principal": Principal, "discriminant": Discriminant}

BAD_VIEW = Template(
    'view must be "principal" or "discriminant". It uses all the columns, so give no `columns` with it.'
)
NO_SUCH_VIEW = Template(
    "view needs two or more columns, and components with a centre: not lines or counts. Leave it out."
)
WRONG_COLUMN_COUNT = Template(
    "columns names {count}, and every pair is drawn of at most {most}. For an overview, name none."
)


def fit_picture(result: Fitted, columns: Sequence[str | int] | None = None, view: str | None = None) -> Picture:
    kind, d = _drawing_for(run_of(result).settings.family), run_of(result).data.d
    if run_of(result).settings.is_chain and view is None:
        kind = Sequences
    in_pairs = issubclass(kind, Pairs)
    if view is not None:
        if view not in VIEWS or columns is not None:
            raise refusal(BAD_VIEW)
        if not in_pairs or d < 2:
            raise refusal(NO_SUCH_VIEW)
        kind = VIEWS[view]
    elif in_pairs and columns is None and d > FEW_COLUMNS:
        kind = Overview
    drawing = kind(result, columns)
    if in_pairs and columns is not None and len(drawing.columns) > FEW_COLUMNS:
        raise refusal(WRONG_COLUMN_COUNT, count=len(drawing.columns), most=FEW_COLUMNS)
    return Picture(drawing.title(), drawing.size(), drawing.draw, drawing.panel)


def _drawing_for(family: Family) -> type[Drawing]:
    if family.made_for_table:
        return Categories
    if family.conditional:
        return Lines if family.is_regression else RowTrials
    if family.discrete:
        return Counts
    return Ellipses if family.chooses_structure else Densities
