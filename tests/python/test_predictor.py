"""What hotgraph.ray does to a batch, which needs no Ray. tests/slow/test_ray.py runs it on a cluster."""

import io

import numpy as np
import pytest
from PIL import Image

import hotgraph
from hotgraph.ray import Predictor
from tests.cli import models


def written(folder, text):
    (folder / "model.pbtxt").write_text(text)
    return folder / "model.pbtxt"


def png(colour):
    Image.new("RGB", (9, 7), colour).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def test_outputs_take_the_place_of_the_inputs(tmp_path):
    predictor = Predictor(written(tmp_path, models.DENSE), device="cpu")
    scored = predictor({"id": np.array([7, 8]), "x": models.X})
    assert {name: column.tolist() for name, column in scored.items()} == {
        "id": [7, 8],
        "y": models.dense(models.X).tolist(),
    }
    with pytest.raises(hotgraph.InputError, match="no column 'x'; it has: id"):
        predictor({"id": np.array([7])})


@pytest.mark.parametrize("batch", [-1, 4])
def test_images_are_decoded_and_a_fixed_batch_is_filled(tmp_path, batch):
    model = written(tmp_path, models.placeholder("x", [batch, 2, 2, 3]) + models.float_node("y", "Neg", "x"))
    predictor = Predictor(model, images="bytes", mean=[1, 2, 3], scale=[0.5], device="cpu")
    scored = predictor({"bytes": np.array([png((3, 6, 9)), png((1, 2, 3))], object)})
    assert scored["y"][:, 0, 0].tolist() == [[-1, -2, -3], [0, 0, 0]]
    with pytest.raises(hotgraph.Error, match="image 1 of the batch"):
        predictor({"bytes": np.array([png("red"), b"not an image"], object)})


def test_an_output_needs_a_row_for_each_sample(tmp_path):
    axis = models.constant("axis", np.array([0], np.int32))
    model = written(tmp_path, models.placeholder("x", [-1, 3]) + axis + models.float_node("y", "Sum", "x", "axis"))
    with pytest.raises(hotgraph.Error, match=r"output 'y' has shape \(3,\), and not a row for each of 2"):
        Predictor(model, device="cpu")({"x": models.X})
