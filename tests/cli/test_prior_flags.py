"""The flags for the priors of variational Bayes."""

import json

import pytest

from em_core.cli.main import main


@pytest.mark.parametrize(("prior", "variance"), [("[[6]]", 3.5), ("6", 3.5), ("data", 3)])
def test_the_covariance_prior_is_a_matrix_a_number_or_a_name(tmp_path, capsys, prior, variance):
    (table := tmp_path / "rows.csv").write_text("x\n0.5\n2.5\n4.5\n")
    flags = ["--algorithm", "variational", "--mean-precision-prior", "0.5", "--covariance-prior", prior, "--json"]
    assert main(["fit", str(table), "-k", "1", *flags]) == 0
    # The rows' scatter is 8 and their variance 4. The prior adds one degree of freedom to their three.
    assert json.loads(capsys.readouterr().out)["covariances"][0][0] == pytest.approx([variance])
