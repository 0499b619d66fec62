"""A partly filled column as known labels, and pins."""

import csv
import json
from pathlib import Path


def test_a_partly_filled_column_names_the_clusters_in_every_product(em_lab):
    kinds = {0: "Tall", 1: "=short", 2: " tall ", 3: "NA", 5: "Tall"}  # The last is wrong.
    lines = [f"{180 - 25 * (row % 2) + row % 7},{kinds.get(row, '')}" for row in range(40)]
    Path("people.csv").write_text("\n".join(["height,kind", *lines]))
    pins = """--pins '{"weights": [0.5]}'"""
    done = em_lab(f"fit people.csv -k 2 --known kind {pins} --responsibilities out.csv --save model.json")
    assert "Known labels: 4 of 40 rows\nPinned: weight of 1" in done.out
    rows = list(csv.DictReader(Path("out.csv").read_text().splitlines()))
    assert [row["cluster_name"] for row in rows[:6]] == ["Tall", "'=short", "Tall", "'=short", "Tall", "Tall"]
    assert float(rows[5]["responsibility_2"]) == 1
    new = json.loads(em_lab("predict model.json people.csv --json").out)
    assert (new["cluster_names"], new["labels"][5]) == (["=short", "Tall"], 0)
    assert "2 different known labels" in em_lab("fit people.csv -k 1 --known kind").err
    assert "k below 2 was left out" in em_lab("select people.csv -k 1-2 --known kind").out
