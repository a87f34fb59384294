"""bench, with several precisions or batch sizes."""

import re

import numpy as np
import pytest

from tests.cli import networks

QUICKLY = ("--seconds", "0", "--threads", "1")


@pytest.fixture
def model(hotgraph):  # noqa: ARG001 (it enters the folder)
    np.save("samples.npy", networks.rows(16))
    return networks.chain([1, 1]).save()


def test_each_row_has_its_speedups_and_its_error(hotgraph, model):
    words = ("--precision", "fp32,int8,fp16", "--batch", "4,1", "--calibrate", "samples.npy")
    rows = {(row["batch"], row["precision"]): row for row in hotgraph.json("bench", model, *words, *QUICKLY)["rows"]}
    assert list(rows) == [(batch, precision) for batch in (4, 1) for precision in ("fp32", "int8", "fp16")]
    for (batch, precision), row in rows.items():
        assert row["shapes"] == {"x": [batch, 16]}
        assert row["speedup"] == pytest.approx(row["items_per_s"] / rows[batch, "fp32"]["items_per_s"])
        assert row["batch_speedup"] == pytest.approx(row["items_per_s"] / rows[4, precision]["items_per_s"])
    assert 0 < rows[1, "fp16"]["accuracy"]["error"] < rows[1, "int8"]["accuracy"]["error"] <= 0.05


def test_the_table_has_a_column_for_each_thing_compared(hotgraph, model):
    precisions = hotgraph.succeeds("bench", model, "--precision", "fp32,bf16", *QUICKLY)
    assert re.search(r"items/s +vs fp32 +error\n +1 +fp32 .* 1\.00x +0\n +1 +bf16 .*x +0\.00\d+\n$", precisions)
    batches = hotgraph.succeeds("bench", model, "--batch", "2,8", *QUICKLY)
    assert re.search(r"items/s +vs batch 2 +error\n +2 +fp32 .* 1\.00x +0\n +8 +fp32 .*x +0\n$", batches)


def test_an_engine_and_its_calibration_can_be_compared(hotgraph, model):
    built = hotgraph.json("build", model, "-o", "m.hotgraph", "--precision", "int8", "--calibrate", "samples.npy")
    for words in [("m.hotgraph", "--batch", "1,2"), (model, "--precision", "fp16,int8", "--calibration", "m.hotgraph")]:
        assert hotgraph.json("bench", *words, *QUICKLY)["rows"][1]["accuracy"] == built["accuracy"]
    assert "built in int8" in hotgraph.fails("bench", "m.hotgraph", "--precision", "fp32,int8", *QUICKLY)


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        (("--precision", "fp32,fp8"), 2, "fp8"),
        (("--precision", "fp32,int8"), 1, "--calibrate"),
        (("--precision", "fp32,fp16", "--calibration", "in.npz"), 1, "is for int8"),
        (("--precision", "fp32", "--calibrate", "samples.npy"), 1, "fp32 has no use for samples"),
        (("--shape", "1x16", "--shape", "2x16"), 2, "one --shape"),
    ],
)
def test_what_cannot_be_compared(hotgraph, model, words, status, cause):
    assert cause in hotgraph.fails("bench", model, *words, *QUICKLY, status=status)
