"""Installs hotgraph as its users do, outside the checkout, and runs it.

HOTGRAPH_WHEEL names a wheel to test in place of a new one. It must be for Python 3.11, the last that TensorFlow 2.15
runs on.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from http.client import HTTPConnection
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).parents[2]
DIGITS = ROOT / "examples/digits"
EXPECTED = np.load(DIGITS / "expected.npz")["probabilities"]
SYSTEM = {"ld-linux-x86-64", "libc", "libdl", "libgcc_s", "libm", "libpthread", "librt", "libstdc++"}
USER_PATH = ":".join(folder for folder in os.environ["PATH"].split(":") if "/.deps/" not in folder)

PRELUDE = f"""
import numpy as np
MODEL, IMAGE = {str(DIGITS / "model")!r}, np.load({str(DIGITS / "inputs.npz")!r})["image"]
"""
CALL_ENGINE = "answers = hotgraph.compile(MODEL)(image=IMAGE)['probabilities']"
PRINT_MAPS = "print(open('/proc/self/maps').read())"
CALL_TENSORFLOW = """
model = tf.saved_model.load({})
answers = model.signatures['serving_default'](image=tf.constant(IMAGE))['probabilities']
"""
CONVERT = """
from hotgraph import tftrt as trt
converter = trt.TrtGraphConverterV2(input_saved_model_dir=MODEL)
converter.convert()
converter.save('converted')
"""


def run(*words):
    """Runs a command that cannot see the checkout's toolchain, and returns its output."""
    environment = os.environ | {"PATH": USER_PATH}
    done = subprocess.run(words, env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def expect_right(answers):
    np.testing.assert_allclose(answers, EXPECTED, atol=1e-4)


def expect_working_command(command):
    run(command, "run", DIGITS / "model", "--inputs", DIGITS / "inputs.npz", "--save", "out.npz")
    expect_right(np.load("out.npz")["probabilities"])
    expect_working_server(command)


def expect_working_server(command):
    words = [command, "serve", DIGITS / "model", "--port=auto", "--rest_api_port=auto"]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as server:
        try:
            connection = HTTPConnection(next(line for line in server.stderr if "listening" in line).split()[-1])
            body = json.dumps({"instances": np.load(DIGITS / "inputs.npz")["image"].tolist()})
            connection.request("POST", "/v1/models/model:predict", body)
            expect_right(json.load(connection.getresponse())["predictions"])
            assert "/.deps/" not in Path(f"/proc/{server.pid}/maps").read_text()
        finally:
            server.terminate()
    assert server.returncode == 0


class Environment:
    def __init__(self, python, folder, *requirements):
        run(python, "-m", "venv", folder)
        self.bin = folder / "bin"
        self.site_packages = folder / "lib/python3.11/site-packages"
        run(self.bin / "pip", "install", "--no-compile", *requirements)

    def python(self, *lines):
        return run(self.bin / "python", "-c", "\n".join([PRELUDE, *lines]))

    def answers(self, *lines):
        self.python(*lines, "np.save('answers.npy', answers)")
        return np.load("answers.npy")


@pytest.fixture(autouse=True)
def _outside_the_checkout(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    folder = tmp_path_factory.mktemp("python")
    (folder / "packages.txt").write_text("python 3.11.*\n")
    run(sys.executable, "-m", "pip", "install", "--target", folder / "installer", "py-rattler")
    installer = ("env", f"PYTHONPATH={folder}/installer", sys.executable, ROOT / "tools/install_packages.py")
    run(*installer, folder / "packages.txt", folder / "prefix")
    return folder / "prefix/bin/python"


@pytest.fixture(scope="module")
def environment(python, tmp_path_factory):
    return lambda *requirements: Environment(python, tmp_path_factory.mktemp("venv"), *requirements)


@pytest.fixture(scope="module")
def wheel(environment, tmp_path_factory):
    if given := os.environ.get("HOTGRAPH_WHEEL"):
        return ROOT / given
    folder = tmp_path_factory.mktemp("wheel")
    run(environment("pip").bin / "pip", "wheel", "--no-deps", "--wheel-dir", folder, ROOT)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def alone(environment, wheel):
    return environment(wheel)


@pytest.fixture(scope="module", params=["tensorflow==2.15.*", "tensorflow"])
def beside_tensorflow(request, environment, wheel):
    made = environment(wheel, request.param)
    yield made
    shutil.rmtree(made.bin.parent)


def test_wheel_needs_only_numpy(alone):
    assert [line.split("==")[0] for line in run(alone.bin / "pip", "freeze").splitlines()[1:]] == ["numpy"]
    expect_working_command(alone.bin / "hotgraph")
    expect_right(alone.answers("import hotgraph", CALL_ENGINE))


def test_wheel_loads_nothing_from_the_toolchain(alone):
    mapped = alone.python("import hotgraph", CALL_ENGINE, PRINT_MAPS)
    assert f"{alone.site_packages}/hotgraph/libs/libdnnl-hotgraph.so" in mapped
    assert "/.deps/" not in mapped


def test_wheel_deserves_its_tag(wheel, alone):
    # auditwheel cannot tell: it takes the bundled C++ runtime's versions for demands on the system's.
    assert wheel.name.endswith("-manylinux_2_28_x86_64.whl")
    binaries = [*alone.site_packages.glob("hotgraph/**/*.so*"), *alone.site_packages.glob("tensorflow-plugins/*")]
    headers = run(ROOT / ".deps/bin/x86_64-conda-linux-gnu-objdump", "--private-headers", *binaries)
    assert set(re.findall(r"NEEDED +([^.]+)", headers)) - {path.name.split(".")[0] for path in binaries} <= SYSTEM
    assert max(map(int, re.findall(r"GLIBC_2\.(\d+)", headers))) <= 28
    assert not re.search(r"required from (libstdc\+\+|libgcc_s)\.so", headers)


def test_wheel_has_its_libraries_licenses(alone):
    licenses = next(alone.site_packages.glob("hotgraph-*.dist-info")) / "licenses"
    for package in (
        "onednn",
        "libprotobuf",
        "libgomp",
        "libstdcxx",
        "eigen",
        "libgrpc",
        "openssl",
        "cpp-httplib",
        "rapidjson",
    ):
        assert package in (licenses / "THIRD-PARTY.txt").read_text()
        assert any((licenses / package).iterdir())


def test_git_url(environment):
    installed = environment(f"git+{ROOT.as_uri()}@{run('git', '-C', ROOT, 'rev-parse', 'HEAD').strip()}")
    expect_working_command(installed.bin / "hotgraph")
    expect_right(installed.answers("import hotgraph", CALL_ENGINE))


@pytest.mark.parametrize("imports", ["import tensorflow as tf, hotgraph", "import hotgraph, tensorflow as tf"])
def test_either_import_order(beside_tensorflow, imports):
    expect_right(beside_tensorflow.answers(imports, CALL_TENSORFLOW.format("MODEL"), CALL_ENGINE))
    expect_right(beside_tensorflow.answers(imports, CALL_ENGINE, CALL_TENSORFLOW.format("MODEL")))


def test_converted_model_needs_only_import_tensorflow(beside_tensorflow):
    beside_tensorflow.python(CONVERT)
    ran_in_hotgraph = "assert 'libhotgraph_kernel.so' in open('/proc/self/maps').read()"
    script = ("import tensorflow as tf", CALL_TENSORFLOW.format("'converted'"), ran_in_hotgraph)
    expect_right(beside_tensorflow.answers(*script))


def test_library_finds_the_cuda_extra(environment, wheel, tmp_path, monkeypatch):
    run("c++", "-std=c++20", "-shared", "-fPIC", Path(__file__).with_name("idle_driver.cpp"), "-o", "libcuda.so.1")
    installed = environment(f"{wheel}[cuda]")
    monkeypatch.setenv("LD_LIBRARY_PATH", str(tmp_path))
    mapped = installed.python("import hotgraph", "hotgraph.compile(MODEL, device='cuda')", PRINT_MAPS)
    assert f"{installed.site_packages}/nvidia/cuda_nvrtc/lib/libnvrtc.so.12" in mapped


def test_cmake_package_with_the_system_s_compiler(tmp_path):
    run("make", "-C", ROOT, "install", f"PREFIX={tmp_path}/installed")
    prefix = Path("installed").rename(tmp_path / "moved")
    expect_working_command(prefix / "bin/hotgraph")

    cmake = ROOT / ".deps/bin/cmake"
    run(cmake, "-S", shutil.copytree(ROOT / "examples/cpp", "project"), "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}")
    run(cmake, "--build", "build")
    classes = run("build/classify", DIGITS / "model", DIGITS / "inputs.npz").split()
    assert list(map(int, classes)) == list(EXPECTED.argmax(axis=1))
    assert "/.deps/" not in run("ldd", "build/classify")

    # An exception crosses from the library to the program.
    failed = subprocess.run(["build/classify", "missing", "in.npz"], capture_output=True, text=True, check=False)
    assert (failed.returncode, failed.stderr) == (1, "classify: cannot read missing: No such file or directory\n")
