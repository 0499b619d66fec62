"""On the points: why they cannot be used, and what is awkward about them."""

WORDING = {
    # Refusals
    "not_numbers": "{name:setting} must be a rectangular array of real numbers: {cause}.",
    "sparse": "it is sparse; call .toarray() first",
    "nothing": "it holds nothing instead",
    "holds": "it holds {cell}",
    "not_a_number": (
        "{name:setting}, {place}: {cell} is not a real number. Fill in a number, drop the row, or leave the column out."
    ),
    "text_columns": (
        "points: the column{count:one |s} {columns:names} {count:one does|do} not hold numbers, but values such as "
        "{example:quoted}. Leave {count:one it|them} out, or convert {count:one it|them} to numbers."
    ),
    "lazy": "points is a lazy frame, which has no rows yet. Call its collect method first.",
    "ragged": "its rows differ in length",
    "dimensions": "{name} has {count} dimensions. Give a table: a row a point, a column a variable.",
    "empty": "{name} is empty. Give at least one row and one column.",
    "too_many": "{name} has {count:,} {noun}, and the limit is {limit:,}. Use a part of the table.",
    "too_large": "{name}, {rows:rows}, {column}: {value:g} is beyond {limit:g}. Rescale the column.",
    "not_finite": (
        "{name}, {rows:rows}, {column}: {value:g} is not a finite number. Drop the row, or fill in the value."
    ),
    "gap": (
        "{name}, {rows:rows}, {column}: nan is not a finite number. Drop the row, or fill in the value. "
        'To fit a table with empty cells, set `missing` to "keep" or "drop".'
    ),
    "empty_column": "{points}, {column}: every cell is missing. Leave the column out.",
    "no_complete_row": 'Every row has a missing cell, so none is left. Set `missing` to "keep", or use fewer columns.',
    "not_a_count": (
        "{points}, {rows:rows}, {column}: {value} is not a count. This family needs whole numbers from 0 up. "
        'For measurements, use the family "gaussian".'
    ),
    "count_too_large": (
        '{points}, {rows:rows}, {column}: {value:,.15g} is above {limit:,}. For such counts, use the family "gaussian".'
    ),
    "above_trials": (
        "{points}, {rows:rows}, {column}: {value:.0f} successes cannot come from {trials:plural trial}. "
        'Set `trials` to at least {largest:.0f}, or use the family "poisson".'
    ),
    "no_predictor": (
        'The family "lines" predicts the last column from the others, and there is only one. '
        'Add a column, or use the family "gaussian".'
    ),
    "too_narrow": "{points}, {column}: it varies by less than {limit:g}. Rescale it.",
    "names": "columns must be a list with a name for each of the data's {count:plural column}.",
    "few_distinct": "k is {k}, but the data have only {count:plural distinct row}. Lower k to {count}, or add rows.",
    "too_many_entries": (
        "k = {k} with {d} columns makes {count:,} {tilted:if covariance entries|parameters}, and the limit is "
        '{limit:,}. Lower k{tilted:if , set `covariance` to "diag",|} or use fewer columns.'
    ),
    "no_spread": (
        "{count:one There is only one row|All the rows are the same}, so there is no spread for a Gaussian to fit. "
        "Add rows that differ."
    ),
    "few_rows_refused": (
        "{cause}. Add "
        'rows, {choice:if use fewer columns, or use the covariance "diag" or "spherical"|or use fewer columns}.'
    ),
    "predictor_refused": "{cause}, so its slope cannot be found. Leave it out: each line has its own intercept.",
    "constant_refused": "{cause}, so the likelihood has no maximum. Leave out what is constant.",
    "collinear_refused": (
        "{cause}, so the rows lie on a line or plane and the likelihood has no maximum. "
        'Leave that column out{choice:if , or use the covariance "diag"|}.'
    ),
    "no_direction": "{points}, {rows:rows}: a row of zeros has no direction. Drop it, or use another metric.",
    "other_width": (
        "points has {count:plural column}, and the fit has {d}. "
        "Give a table with the same columns; one point is [[x, y, ...]]."
    ),
    "other_order": "points has its columns in another order than the fit. Use {names}.",
    "few_directions": (
        "k is {k}, but the rows point in only {count:plural distinct direction}, and the cosine sees nothing else. "
        "Lower k to {count}, or use another metric."
    ),
    "labels": "{name} must be a flat list with a number or a word for each row.",
    "label_count": "labels has {count:plural label} for {n:plural row}. Give one a row.",
    "labellings": "The labellings have {first:,} and {second:plural row}. Give both a label for each row.",
    "one_cluster": "labels has only one cluster, and a silhouette compares clusters. Give at least two.",
    "silhouette_rows": (
        "points has {count:,} rows, and a silhouette compares every pair of at most {limit:,}. "
        "Give a random sample of the rows."
    ),
    # Parts of the sentences above and below
    "named_column": 'column "{name}"',
    "numbered_column": "column {number}",
    "row": "{rows:rows}",
    "cell": "{rows:rows}, {column}",
    "list": "{items:and}",
    "the_others": "the others",
    "few_rows": "{n:plural row} cannot fix a {structure} covariance of {d:plural column}",
    "constant": "{columns:capital} {count:one has|each have} the same value in every row",
    "collinear": "{column:capital} is {exact:if |almost }a linear function of {others} (collinear)",
    # Notes
    "few_rows_noted": "{cause}.",
    "constant_noted": "{cause}, which says nothing about clusters{mixture:if  and distorts the likelihood|}.",
    "collinear_noted": (
        "{cause}, so {tilted:if every component is nearly flat|it counts twice}. Consider leaving it out."
    ),
    "other_names": "points has the columns {names}. They are taken for {expected}, in that order.",
    "dropped": "{count:plural row} with a missing cell had no effect on the fit, and {count:one is|are} labelled -1.",
    "gaps": (
        "{count:plural row} {count:one has|have} a missing cell. The likelihood is that of the observed cells, which "
        "is right if a cell's being missing does not depend on its own value."
    ),
    "never_together": "No row has both {columns}, so their covariance is arbitrary, and so is what it fills in.",
    "blank_rows": "{count:plural row} with no value had no effect on the fit, and {count:one is|are} labelled -1.",
    "weightless_column": "{column:capital} has values only in rows of weight 0. Leave it out, or give them weight.",
    "weightless": "{count:plural row} of weight 0 had no effect on the fit.",
    "light_weights": (
        "The weights add up to {total:g}, less than the {n:,} rows. They are read as counts, "
        "so BIC, AIC, ICL and the prior take that as the amount of data. "
        "If they only say how much one row counts beside another, set `relative_weights`."
    ),
    "heavy_weights": (
        "The weights count as rows, so BIC, AIC and ICL take these {n:,} rows for {total:,.0f}, and favour a large k. "
        "If they are survey weights, or only say how much one row counts beside another, set `relative_weights`."
    ),
    "relative_weights": "The weights are relative: the {n:,} rows count as {total:,.1f}, their effective sample size.",
    "too_few_rows": (
        "{n:plural row} are too few for {k:plural component} with {structure} covariance in {d:plural column}: "
        'that takes at least {needed}. Use a lower k{tilted:if , the covariance "diag"|} or the remedy "prior".'
    ),
    "repeated": (
        "One row is repeated {count:,} times: {rows:rows}.{mixture:if  A component can collapse onto repeated rows.|}"
    ),
    "beyond_noise_box": (
        "Far from the rest: {rows:rows}. The noise's box leaves {count:one it|them} out, or the noise would be too "
        "thin to take any other row. Check for a mistake, or a code that means missing."
    ),
    "outliers": (
        "Far from the rest: {rows:rows}. "
        "An outlier can drag a mean or take a component for itself; check that it is not a mistake."
    ),
}
