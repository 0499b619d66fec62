"""What the parser of tables says. `name` is the file's name, and lines count from 1."""

ON_LINE = "{name}, line {line}: "
SAVE_AS_UTF8 = 'Save it as "CSV UTF-8", or set <encoding>.'
SAMPLE = "Use a sample of its rows."
CORRECT = "Correct it, leave the cell empty, or pick other columns."
WRONG_WIDTH = ON_LINE + "this row has {cells:plural cell}, but the table has {width:plural column}. "

WORDING = {
    # Options
    "bad_decimal": '<decimal> must be "point" or "comma".',
    "bad_header_line": '<header_line> must be the number of a line, from 1, and cannot go with <header> set to "no".',
    "bad_encoding": '<encoding> cannot be "{encoding}". Give one such as utf-8, cp1251 or shift-jis.',
    "bad_separator": "<separator> must be one of {choices}, or a punctuation character.",
    # Limits
    "too_large": "{name} is larger than the limit of {megabytes} MB. " + SAMPLE,
    "too_many_lines": "{name} has more than the limit of {most:,} lines. " + SAMPLE,
    "too_many_cells": "{name} has more than the limit of {most:,} cells. " + SAMPLE,
    "too_many_columns": "{name} has more than the limit of {most:,} columns. Keep those you need.",
    "line_too_long": "{name} has a line longer than the limit of {most:,} characters.",
    "cell_too_long": ON_LINE + "a quoted cell is too long to read. Remove its column.",
    # Files that are not text tables
    "workbook": "{name} is a workbook, not a text table. Open it in your spreadsheet and save as CSV.",
    "zip": "{name} is a zip archive or a workbook. Unpack it, or open it in your spreadsheet and save as CSV.",
    "compressed": "{name} is compressed. Unpack it first.",
    "binary": "{name} is binary data. Open it in the program that made it and save as CSV.",
    "document": "{name} is a document or a picture. Copy the table out and save as CSV.",
    "markup": "{name} is HTML or XML. Open it in your spreadsheet and save as CSV.",
    "json": "{name} is JSON, not a table. Write its rows out as CSV.",
    "arff": "{name} is an ARFF file, which EM Lab does not read. Save it as CSV, as Weka and OpenML can.",
    "undecodable": "{name} is not text in one known encoding. " + SAVE_AS_UTF8,
    "not_text": "{name} is not text in UTF-8, UTF-16 or Windows-1252. " + SAVE_AS_UTF8,
    "assumed_encoding": "Assumed the encoding {encoding}, since the file is not UTF-8. "
    "If its letters look wrong, set <encoding>.",
    "empty": "{name} is empty.",
    # Rows and cells
    "open_quote": ON_LINE + 'a quote (") opens here and is not closed. Close or remove it.',
    "one_number_or_several": ON_LINE + "{cell:quoted} could be one number or {count}. "
    'Set <separator> to "comma" for several columns or to "none" for one.',
    "comma_within_name": ON_LINE + "{cell:quoted} could be one number, under a name that holds a comma, or two. "
    'If it is one, put quotes round such names and numbers. If it is two, set <separator> to "comma".',
    "extra_cells": WRONG_WIDTH + "Put quotes round any cell that holds the separator, or remove the extra cells.",
    "extra_aligned_cells": WRONG_WIDTH + "Put quotes round any cell that holds a space.",
    "missing_aligned_cells": WRONG_WIDTH + "Write NA where a value is missing.",
    "no_rows": "{name} has no rows of data.",
    "no_rows_below": "{name} has no rows of data below line {line}.",
    "one_row": "{name} has one row, of {cells:,} cells. Put each point on a line of its own.",
    # The header
    "names_or_data": ON_LINE + "this row mixes words and numbers, so it could be names or data. "
    'Set <header> to "yes" or "no".',
    "two_headers": "{name}: {lines:lines} could each be the header. Set <header_line> to the one that is. "
    "If one is a row of data, correct it.",
    "no_header_there": ON_LINE + "there are no names here. Set <header_line> to the line of the header.",
    "wrong_name_count": ON_LINE + "there are {names:plural name} here, but the rows below have {width} cells. "
    "{commas:if Put quotes round numbers that hold commas, or name|Name} every column. "
    'If this line is a title, set <header> to "no".',
    "no_header": 'Found no header, so line {line} is data. If it names the columns, set <header> to "yes".',
    "numbers_as_names": 'Took the numbers on line {line} for column names. If they are data, set <header> to "no".',
    "doubtful_header": "Took line {line}, {cell:quoted}, for the header. If it is data, correct it.",
    # Lines that are not data
    "skipped_titles": "Skipped {lines:lines} above the data, starting {text:quoted}.",
    "skipped_units": "Skipped {lines:lines}, which gives units or types.",
    "skipped_remarks": "Skipped {lines:lines} between the header and the data, starting {text:quoted}. "
    'If the header is wrong, set <header_line>, or set <header> to "no".',
    "skipped_comments": "Skipped comments on {lines:lines}.",
    "skipped_repeats": "Skipped the header where it comes again, on {lines:lines}.",
    "skipped_footers": "Skipped text below the data, on {lines:lines}.",
    "skipped_totals": "Skipped totals or other statistics of the rows above, on {lines:lines}.",
    "kept_totals": "Kept the rows labelled as totals on {lines:lines}. Remove them if they are not data.",
    "empty_rows": "Dropped {count:plural empty row}: {lines:lines}.",
    "code_not_found": "No cell holds {code:quoted}, which was given in <missing_values>.",
    "short_rows": "Found too few cells on {lines:lines}, and took the last ones for missing.",
    # A cell that cannot be used. The entries after the first are its `fault`.
    "bad_cell": "{name}, line {line}, column {column:quoted}: {fault}",
    "not_a_number": "{cell:quoted} is not a number. " + CORRECT,
    "infinite": "the value is infinite. " + CORRECT,
    "stray_unit": "{cell:quoted} is not a number. Remove the unit, or pick other columns.",
    "other_unit": "{cell:quoted} is not in {unit:quoted} like the rest. Use one unit, or pick other columns.",
    "other_mark": "{cell:quoted} does not fit: most of this column has a decimal {mark}. "
    "Use one decimal mark throughout.",
    "not_the_set_mark": "{cell:quoted} does not fit: <decimal> is set to {mark}. Use one decimal mark throughout.",
    "decimal_or_thousands": "{cell:quoted} could mean {small} or {large}. "
    'Set <decimal> to "{mark}" for the first or to "{other}" for the second.',
    "negative_weight": "the weight {weight:g} is negative. Weights must be 0 or more.",
    # How a column was read. The entries after the first are its `note`.
    "column": "Column {column:quoted} {note}",
    "thousands": "has separators of thousands, as in {cell:quoted}."
    "{guessed:if  That goes by the other columns: if it is a decimal, use one mark in all of them.|}",
    "guessed_mark": 'was read with decimal {mark}s. If {cell:quoted} means {large}, set <decimal> to "{other}".',
    "commas_as_decimals": 'was read with decimal commas. If they part two columns, set <separator> to "comma".',
    "accounting": "has negative numbers written like {cell:quoted}.",
    "unit_removed": "was read without its unit, {unit:quoted}.",
    "could_be_dates": "could hold dates as a spreadsheet counts days. If it does, leave it out.",
    "missing_codes": "has {values:and .15g} on {lines:lines}, apart from its other values. "
    "If {count:one that means|they mean} missing, add {count:one it|them} to <missing_values>.",
    # A column that is not fitted. The entries after the first are its `reason`.
    "left_out": "Left out column {column:quoted}: {reason}.",
    "many_left_out": "Left out columns {columns:names}, each because {reason}.",
    "no_values": "it has no values",
    "dates": "it holds dates or times",
    "text": "it holds text",
    "mostly_text": "it holds more text, such as {cell:quoted}, than numbers",
    "date_numbers": "its numbers look like dates",
    "mostly_missing": "most of its values are missing",
    "constant": "it has the same value in every row",
    "id_name": "its name marks it as an identifier",
    "row_counter": "it counts the rows",
    "row_numbers": "it numbers the rows",
    "class_labels": "it looks like class labels",
    "earlier_fit": "it is a result of an earlier fit",
    "long_numbers": "its numbers are too long to be measurements",
    "codes": "it holds codes such as {cell:quoted}",
    # Picking columns and rows
    "no_such_column": "{name} has no column {column:quoted}. Its columns are {columns:names 20}.",
    "ambiguous_column": "{name}: {column:quoted} matches {columns:names}. Spell it as the file does.",
    "nothing_picked": "{name}: pick at least one column.",
    "picked_twice": "{name}: column {column:quoted} is picked twice. Pick it once.",
    "nothing_to_fit": "{name} has no column of numbers to fit{reasons:aside}. "
    "Pick columns yourself or, if the cells were split wrongly, set <separator>.",
    "column_reason": "{column:quoted}: {reason}",
    "no_complete_row": "{name}: every row has a missing value in {columns:names}. Pick other columns.",
    "dropped_rows": "Dropped {count:,} of {total:,} rows for missing values in {columns:names}: {lines:lines}.",
    "blank_rows": "Dropped {count:plural row} with no value in any of the columns: {lines:lines}.",
    "taken_as_counts": "Took {columns:names} as counts. Leave out any that holds labels or identifiers.",
    "missing_labels": "The true label is missing on {lines:lines}. Those rows are scored as a class of their own.",
    # Only in the page
    "too_long_for_page": "{name} has more than {lines:,} lines, and the page takes at most {rows:,} rows. "
    "Use a sample of them. The em-lab command and the Python library take more.",
    "few_distinct": "These columns have only {count:plural distinct row}, too few for {k} clusters. "
    "Pick more columns, or add rows.",
    "weightless_rows": "Dropped {count:plural row} of weight 0: {lines:lines}.",
    "no_weight": "Column {column:quoted} gives no row any weight. Pick another column for the weights, or none.",
    "groups": "Column {column:quoted} has {count:plural true group}.",
    "missing_groups": "The true group is missing in {count:plural row}, which will be fitted but not scored.",
    "too_many_groups": "Column {column:quoted} has {count:,} different values, and the page takes at most {most:,} "
    "true groups. Pick another column for them, or none.",
}
