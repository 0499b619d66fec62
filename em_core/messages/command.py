"""What the command says, beside the messages of the library and of the parser of tables."""

START_EXAMPLE = 'Give parameters such as {{"means": [[0, 0], [1, 1]]}}, or what --json printed.'
BAD_PATH = '--{flag}: "{path}" '

WORDING = {
    # The command line
    "usage": "{mistake}. See {program} --help.",
    "no_command": "Name a command: {commands}",
    "not_a_number": '"{text}" is not a number',
    "not_a_count": '"{text}" is not a whole number from 0 up',
    "bad_matrix": "write a matrix as a list of rows, such as '[[1,0],[0,4]]'",
    "bad_bounds": "give a low and a high for each column, such as [0,1],[-5,5]",
    "bad_range": '"{text}" is not a range within 1 to {most:,}. Give one such as 2-6 or 2,3,5',
    "unknown_start": '--start: "{value}" is neither a start nor a file. Use {starts:or}, or give parameters as JSON.',
    "start_not_json": "{source} is not JSON: {cause}. " + START_EXAMPLE,
    "start_not_object": "{source} is not a JSON object. " + START_EXAMPLE,
    "bad_census": "--census cannot be {value}. Give a whole number from {low:,} to {high:,}.",
    "census_with": "--census makes many fits, so it cannot go with {flags:and}. Replay one by its --seed.",
    "needs_likelihood": "--by {criterion} needs a likelihood, which only mixtures have. Use silhouette or elbow.",
    "needs_evidence": "--by evidence is for variational Bayes. Add --algorithm variational, or use bic.",
    "only_evidence": "--by {criterion} needs a maximum of the likelihood, which variational Bayes does not seek. "
    "Use evidence.",
    "needs_keep": "--imputed needs a fit that keeps the rows with missing cells. Add --missing keep.",
    "needs_density": '{flag} needs a density, and "{algorithm}" has none. Fit with --algorithm em.',
    "no_bootstrap": "There are no intervals. {cause}",
    "needs_truth": "--by ari needs the true labels. Name their column with --truth.",
    "nothing_piped": "Nothing is piped to standard input. Name a file, or pipe a table in.",
    # Files to write
    "two_on_stdout": "{first} and {second} would both go to standard output. Give one of them a file.",
    "stdout_taken": "Standard output is redirected to {use}. Give another file name.",
    "path_taken": "--{flag}: {path} is {use}, and would be overwritten. Give another name.",
    "as_input": "the input",
    "as_start": "the file of --start",
    "as_model": "the model",
    "as_stdout": "where standard output goes",
    "as_output": "the file of --{flag} too",
    "path_is_folder": BAD_PATH + "is a folder, not a file. Give another path.",
    "path_read_only": BAD_PATH + "is read-only. Give another path.",
    "folder_missing": BAD_PATH + "is in a folder that does not exist. Give another path.",
    "folder_read_only": BAD_PATH + "is in a folder that cannot be written to. Give another path.",
    "not_a_workbook": "--{flag} writes CSV, not a workbook. End the name in .csv; spreadsheets open that.",
    "not_a_picture": '--plot: "{path}" names no kind of picture. End it in .png, .svg or .pdf.',
    "needs_matplotlib": "--plot needs matplotlib. Install it with: pip install matplotlib",
    "not_written": "{path} was not written: {cause}.",
    "several": "{messages:sentences}",
    # Results
    "choice": "By {criterion}, the choice is k = {k}.",
    "choice_of_structure": "By {criterion}, the choice is k = {k} with {covariance} covariance.",
    "no_choice": "By {criterion}, no fit can be chosen. Try other values of k, or another --by.",
    "at_k": "At k = {k}: {note}",
    "rows_kept": "Labels and row numbers count only the {count:plural row} that were kept.",
    "could_keep": "{note} To fit them too, add --missing keep.",
    "gap": "{name}, line {line}, column {column:quoted}: the value is missing. Fill it in, or give --missing drop"
    "{keep:if  or --missing keep|}.",
    "rows_left": "Missing values left {count:,} of the file's {total:,} rows.",
    # Failures
    "system_error": "{cause}.",
    "file_error": "{path}: {cause}.",
    "out_of_memory": "There is not enough memory. Use fewer rows, columns or clusters.",
    "interrupted": "Interrupted.",
    # em-lab serve and em-lab site
    "bad_port": "There is no port {port}. Give a number from 0 to 65535.",
    "port_taken": "Cannot listen on port {port}: {cause}. Give another with --port, or 0 for any free one.",
    "unreadable": "Cannot read {path}: {cause}.",
    "site_is_file": "{path} is a file. Name a folder for the site.",
    "no_site": "This copy of EM Lab holds no built site. In a clone, run python build.py in place of em-lab.",
    "site_clash": "{path} would replace something that EM Lab did not write, or that was edited since. "
    "Nothing was written. Move it away, or name a folder of its own, such as {suggestion}.",
    "record_damaged": "{path}, the list of the files that EM Lab wrote, is damaged. Name an empty folder.",
}
