import shutil

import pytest

from tests.serve import served_models
from tests.serve.server import Server


@pytest.fixture(scope="session")
def assortment(tmp_path_factory):
    """A folder of versions, whose version 7 has signatures of many kinds."""
    return served_models.save_assortment(tmp_path_factory.mktemp("models") / "m/7").parent


@pytest.fixture(scope="session")
def server(assortment):
    with Server("--model_name=m", f"--model_base_path={assortment}", "--max-request=1MiB") as started:
        yield started


@pytest.fixture(scope="session")
def tensorflow_answer(assortment):
    return served_models.load_in_tensorflow(assortment / "7")


@pytest.fixture(scope="session")
def tables(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")
    return {version: served_models.save_table(folder / str(version), version) for version in (1, 2, 3)}


@pytest.fixture
def publish(tables, tmp_path):
    """Puts a version of the model "table" in place at once. Its answers end in the version's number."""

    def add(version):
        base = tmp_path / "table"
        base.mkdir(exist_ok=True)
        shutil.copytree(tables[version], base / "draft").rename(base / str(version))
        return base

    return add
