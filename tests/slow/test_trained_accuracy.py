"""With default settings, trained models must keep FP32's answers in INT8 and FP16.

Every fifth photo calibrates, and the others are scored. The bounds are meant for 500 photos or more.
"""

import numpy as np
import pytest
from engines import build
from trained import IMAGE_MODELS, export, reviews
from trained.photos import top_classes

CALIBRATING = np.s_[::5]
RESNETS = {"resnet50", "resnet18"}


def scored(samples):
    return np.delete(samples, CALIBRATING, axis=0)


def print_row(engine, **shares):
    accuracy = engine.report["accuracy"]
    shares[f"work in {engine.precision}"] = accuracy["work"].get(engine.precision, 0)
    figures = ", ".join(f"{name.replace('_', ' ')} {share:.2%}" for name, share in shares.items())
    print(f"{engine.path.stem}: {figures}, error {accuracy['error']}, {len(accuracy['raised'])} layers raised")


@pytest.fixture(scope="module", params=IMAGE_MODELS)
def model(request, models):
    return export(request.param, models)


@pytest.fixture(scope="module")
def fp32_classes(images, model, tmp_path_factory):
    return top_classes(build(model, tmp_path_factory.mktemp("fp32")).run, scored(images))


def test_int8_keeps_top_1_and_most_classes(labels, images, model, fp32_classes, tmp_path):
    np.save(tmp_path / "calibration.npy", images[CALIBRATING])
    engine = build(model, tmp_path, "int8", "--calibrate", tmp_path / "calibration.npy")
    classes = top_classes(engine.run, scored(images))
    right_in_fp32, right = fp32_classes == scored(labels), classes == scored(labels)
    agreement = np.mean(classes == fp32_classes)
    print_row(engine, fp32_top1=right_in_fp32.mean(), top1=right.mean(), agreement=agreement)
    assert (right_in_fp32.sum() - right.sum()) / len(classes) <= 0.01
    assert agreement >= (0.97 if model.name in RESNETS else 0.94)
    assert engine.report["bytes"] <= 0.3 * next(model.glob("variables/*.data-*")).stat().st_size
    if model.name in RESNETS:
        assert engine.report["accuracy"]["work"]["int8"] >= 0.9


def test_fp16_keeps_nearly_every_class(images, model, fp32_classes, tmp_path):
    engine = build(model, tmp_path, "fp16")
    agreement = np.mean(top_classes(engine.run, scored(images)) == fp32_classes)
    print_row(engine, agreement=agreement)
    assert agreement >= 0.995


def test_fp16_keeps_distilberts_labels_despite_its_huge_mask(models, tmp_path):
    model, (inputs, _) = export("distilbert", models), reviews.load()
    expected = build(model, tmp_path).run(inputs)["logits"]
    engine = build(model, tmp_path, "fp16")
    logits = engine.run(inputs)["logits"]
    agreement = np.mean(logits.argmax(axis=1) == expected.argmax(axis=1))
    print_row(engine, agreement=agreement)
    assert np.isfinite(logits).all()
    assert agreement == 1
