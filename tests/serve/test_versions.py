"""Where models come from, and how versions come and go."""

import shutil
import subprocess

import pytest

from tests.cli import models
from tests.serve.served_models import save, signature
from tests.serve.server import COMMAND, Server, eventually


def version_behind(server, route="table"):
    status, reply = server.http(f"/v1/models/{route}:predict", {"instances": [0]})
    return reply["predictions"][0] if status == 200 else status


def write_config(path, *configs):
    path.with_suffix(".new").write_text("model_config_list { " + " ".join(f"config {{ {c} }}" for c in configs) + " }")
    path.with_suffix(".new").rename(path)


def test_a_broken_version_leaves_the_old_one_serving_until_it_is_mended(publish, tables):
    base = publish(1)
    with Server(base) as server:
        shutil.copytree(tables[2], base / "draft", ignore=shutil.ignore_patterns("*.data-*")).rename(base / "2")
        eventually(lambda: "variables.data" in server.states("table").get(2, ""))
        assert (version_behind(server), version_behind(server, "table/versions/2")) == (1, 404)

        shutil.copytree(tables[2] / "variables", base / "2/variables", dirs_exist_ok=True)
        eventually(lambda: server.states("table") == {2: "AVAILABLE", 1: "END"})
        assert version_behind(server) == 2


def test_removing_a_version_rolls_back_but_never_to_nothing(publish):
    publish(1)
    base = publish(2)
    with Server(base) as server:
        assert server.states("table") == {2: "AVAILABLE"}
        shutil.rmtree(base / "2")
        eventually(lambda: version_behind(server) == 1)
        base.rename(base.with_name("gone"))
        eventually(lambda: "No such file" in server.log)
        assert version_behind(server) == 1


def test_a_config_file_with_policies_and_labels(publish, tmp_path):
    for version in (1, 2, 3):
        base = publish(version)
    config = tmp_path / "models.config"

    def table(versions, stable):
        policy = f"model_version_policy {{ specific {{ versions: {versions} }} }}"
        return f"name: 'table' base_path: '{base}' {policy} version_labels {{ key: 'stable' value: {stable} }}"

    two = f"name: 'two' base_path: '{base}' model_platform: 'tensorflow'"
    two += " model_version_policy { latest { num_versions: 2 } }"
    write_config(config, table([1, 2], 1), two)
    with Server(f"--model_config_file={config}", "--model_config_file_poll_wait_seconds=1") as server:
        assert server.states("two") == {3: "AVAILABLE", 2: "AVAILABLE"}
        routes = ["table", "table/versions/1", "table/versions/3", "table/labels/stable"]
        assert [version_behind(server, route) for route in routes] == [2, 1, 404, 1]

        write_config(config, "nonsense")
        eventually(lambda: "keeping the models as they are" in server.log)
        assert version_behind(server, "two") == 3

        write_config(config, f"name: 'two' base_path: '{tmp_path}/elsewhere'")
        eventually(lambda: "cannot change" in server.log)
        write_config(config, f"name: 'renamed' base_path: '{tmp_path}/mistyped'")
        eventually(lambda: "mistyped" in server.log)
        assert version_behind(server, "two") == 3

        # There is no version 4, so the label stays where it is.
        write_config(config, table([3, 4], 4))
        eventually(lambda: server.states("table") == {3: "AVAILABLE", 2: "END", 1: "AVAILABLE"})
        assert (version_behind(server, "table/labels/stable"), version_behind(server, "two")) == (1, 404)
        eventually(lambda: "has no version 4" in server.log)


def test_a_removed_version_serves_only_its_label(publish, tmp_path):
    publish(1)
    base = publish(2)
    write_config(tmp_path / "c", f"name: 'table' base_path: '{base}' version_labels {{ key: 'stable' value: 2 }}")
    with Server(f"--model_config_file={tmp_path / 'c'}") as server:
        shutil.rmtree(base / "2")
        eventually(lambda: version_behind(server) == 1)
        assert version_behind(server, "table/labels/stable") == 2


def test_one_model_of_any_form_is_version_1(tables, tmp_path):
    (tmp_path / "dense.pbtxt").write_text(models.DENSE)
    with Server(tmp_path / "dense.pbtxt") as server:
        assert (server.predict("dense", {"x": models.X}, version=1)["y"] == models.dense(models.X)).all()
    with Server(f"--model_base_path={tables[3]}", "--enable_batching=false") as server:
        assert version_behind(server, "default/versions/1") == 3
        assert "batching nothing" in server.log


def test_a_model_with_no_default_signature(tmp_path):
    x = ("int32", [])
    signatures = {"up": signature(lambda x: {"y": x + 1}, x=x), "down": signature(lambda x: {"y": x - 1}, x=x)}
    with Server(save(tmp_path / "m", signatures)) as server:
        assert [server.predict("m", {"x": 5}, name)["y"] for name in ("up", "down")] == [6, 4]
        error = "there is no signature 'serving_default'; the model has: down, up"
        assert server.http("/v1/models/m:predict", {"inputs": 5}) == (400, {"error": error})


def test_an_engine_file_in_a_version_comes_before_the_model(publish, tables):
    base = publish(1)
    subprocess.run([COMMAND, "build", tables[3], "-o", base / "1/built.hotgraph", "--device=cpu"], check=True)
    with Server(base) as server:
        assert version_behind(server) == 3


def test_a_model_is_on_every_device_unless_it_has_state(publish, assortment):
    with Server(publish(1), "--device=cpu,cpu", "--contexts=2") as server:
        assert "on 2 x cpu (1 thread) and 2 x cpu (1 thread), batching serving_default" in server.log
    with Server(assortment, "--device=cpu,cpu", "--contexts=2") as server:
        counts = [server.predict("m", {"step": 1}, "count")["calls"] for _ in range(8)]
        assert counts == list(range(1, 9))


@pytest.mark.parametrize(
    ("words", "config", "status", "text"),
    [
        ([], "", 2, "serve needs MODELS"),
        (["missing"], "", 1, "cannot read missing"),
        (["empty"], "", 1, "empty holds no model"),
        (["broken"], "", 1, "broken/1 holds no SavedModel"),
        (["table", "--port=70000"], "", 2, "not a port"),
        (["table", "--port=0", "--rest_api_port=0"], "", 1, "both gRPC and REST are turned off"),
        (["table", "--model_name=a/b"], "", 1, "cannot be a model's name"),
        (["table", "--shape=index=1x2"], "", 1, "input 'index' has shape [1, 2]"),
        (["--model_config_file=c"], "name: 'a'", 1, "c: model 'a' has no base_path"),
        (["--model_config_file=c"], "nmae: 'a'", 1, "c: line 1: "),
        (["--model_config_file=c"], "name: 'a' base_path: 'table' model_platform: 'onnx'", 1, "'onnx'"),
    ],
)
def test_it_does_not_start_on_wrong_options(publish, words, config, status, text):
    folder = publish(1).parent
    (folder / "empty").mkdir()
    (folder / "broken/1").mkdir(parents=True)
    write_config(folder / "c", config)
    done = subprocess.run(
        [COMMAND, "serve", *words], cwd=folder, capture_output=True, text=True, check=False, timeout=120
    )
    assert done.returncode == status
    assert text in done.stderr.partition("hotgraph: ")[2]
