"""Builds each package as docs/install.md says, and uses it where the checkout and the environments are hidden.

These tests run Bazel and reach the package index, so `bazel run` starts them rather than `bazel test`. Arguments go
to pytest.
"""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.tools.markdown import blocks

ROOT = Path(os.environ["BUILD_WORKSPACE_DIRECTORY"])
INSTALL = ROOT / "docs/install.md"
# A user's: without what `bazel run` and tools/bazel add.
ENVIRONMENT = {
    name: value
    for name, value in os.environ.items()
    if not name.startswith(("PYTHON", "BUILD_", "CONDA_PREFIX", "VIRTUAL_ENV")) and name not in ("CC", "JAVA_HOME")
}
ENVIRONMENT["PATH"] = ":".join(entry for entry in os.environ["PATH"].split(":") if not entry.startswith(sys.prefix))
PYTHON = os.environ.get("OPSHIFT_TEST_PYTHON", "python3")


def run(*command, cwd, status=0):
    result = subprocess.run(command, cwd=cwd, env=ENVIRONMENT, capture_output=True, text=True)
    assert result.returncode == status, result.stdout + result.stderr
    return result.stdout if status == 0 else result.stderr


def run_elsewhere(*command, cwd, status=0):
    """As on a machine that has never built opshift. The mounts are private to the command."""
    hide = 'mount -t tmpfs none "$1" && mount -t tmpfs none "$2" && shift 2 && exec "$@"'
    namespace = ["unshare", "--map-root-user", "--mount", "sh", "-c", hide, "sh", os.environ["OPSHIFT_CACHE"], ROOT]
    return run(*namespace, *command, cwd=cwd, status=status)


@pytest.fixture
def folder(tmp_path):
    for file in ROOT.glob("examples/model.onnx*"):
        shutil.copy(file, tmp_path)
    (tmp_path / "main.cc").write_text(*blocks(ROOT / "docs/cpp-api.md", "cpp"))
    return tmp_path


def test_the_hiding_works(folder):
    program = ROOT / "bazel-bin/tools/opshift"
    assert "opshift" in run(shutil.copy(program, folder), "--version", cwd=folder)
    assert "shared libraries" in run_elsewhere("./opshift", "--version", cwd=folder, status=127)


@pytest.fixture(scope="module", params=["folder", *(pytest.param(p, marks=pytest.mark.slow) for p in ("git", "wheel"))])
def programs(request, tmp_path_factory):
    """The bin folder of a plain venv with opshift and the newest onnx, protobuf and onnxruntime."""
    home = tmp_path_factory.mktemp("a venv")
    run(PYTHON, "-m", "venv", home, cwd=home)
    install = [home / "bin/python", "-m", "pip", "install", "--no-compile"]
    if request.param == "wheel":
        wheel = run(ROOT / "tools/package/build", "wheel", "--python", PYTHON, cwd=home).strip()
        with zipfile.ZipFile(home / wheel) as packed:
            assert any("licenses/libonnx/" in name for name in packed.namelist())
        run_elsewhere(*install, wheel, cwd=home)
    else:
        run(*install, "." if request.param == "folder" else f"git+{ROOT.as_uri()}", cwd=ROOT)
    # Converting needs no other package, and verifying says what it needs.
    model = shutil.copy(ROOT / "examples/model.onnx", home)
    run_elsewhere(home / "bin/python", "-c", f"import opshift; opshift.inspect({model!r})", cwd=home)
    missing = run_elsewhere("env", "PATH=", home / "bin/opshift", "verify", model, model, cwd=home, status=3)
    assert "pip install onnxruntime" in missing
    run(*install, "onnx", "protobuf", "onnxruntime", cwd=home)
    return home / "bin"


def test_the_installed_command(programs, folder):
    command = [programs / "opshift", "convert", "--target-opset", "21", "--verify", "model.onnx", "out.onnx"]
    assert "the outputs agree" in run_elsewhere(*command, cwd=folder)
    assert "--force" in run_elsewhere(*command, cwd=folder, status=2)
    assert not (programs / "convert").exists()


USE_ALL = """
source = onnx.load("model.onnx")
converted = opshift.convert_version(source, 21)
onnx.checker.check_model(converted, full_check=True)
feed = {"image": numpy.random.default_rng(0).random((2, 28, 28), dtype=numpy.float32)}
before, after = (onnxruntime.InferenceSession(m.SerializeToString()).run(None, feed) for m in (source, converted))
numpy.testing.assert_allclose(after, before, rtol=1e-5)
for name in ("out.onnx", "out.onnxtxt", "out.textproto", "out.json"):
    assert opshift.convert_file("model.onnx", name, 21, external_data="inline", verify=True).verification
    opshift.check(name)
try:
    opshift.convert_version(onnx.ModelProto(), 21)
except opshift.InputError:
    print("done")
"""


@pytest.mark.parametrize(
    "imports",
    [
        "import opshift, onnx, onnxruntime, numpy",
        "import numpy, onnxruntime, onnx, opshift",
        # As PyTorch does, which puts the system's C++ library in front of every later one.
        "import ctypes; ctypes.CDLL('libstdc++.so.6', ctypes.RTLD_GLOBAL); import opshift, onnx, onnxruntime, numpy",
    ],
    ids=["first", "last", "after a global libstdc++"],
)
def test_the_module_beside_onnx_and_onnxruntime(programs, folder, imports):
    assert run_elsewhere(programs / "python", "-c", imports + USE_ALL, cwd=folder) == "done\n"


@pytest.mark.slow
@pytest.mark.parametrize("programs", ["folder"], indirect=True)
def test_a_message_past_2_gib_points_to_convert_file(programs, folder):
    script = """if True:
        import onnx, opshift
        model = onnx.load("model.onnx")
        for name in "ab":
            model.graph.initializer.add(name=name).raw_data = bytes(1 << 30)
        opshift.convert_version(model, 21)"""
    assert "use opshift.convert_file" in run_elsewhere(programs / "python", "-c", script, cwd=folder, status=1)


def test_the_archive_and_a_cmake_consumer(folder):
    archive = run(ROOT / "tools/package/build", "archive", cwd=folder).strip()
    run("tar", "-xf", archive, cwd=folder)
    (unpacked,) = folder.glob("opshift-*")
    prefix = unpacked.rename(folder / "moved elsewhere")
    assert [path.name for path in (prefix / "bin").iterdir()] == ["opshift"]
    for package in (prefix / "share/licenses/opshift/THIRD_PARTY").read_text().splitlines():
        assert any((prefix / "share/licenses/opshift" / package.split()[0]).iterdir())

    (folder / "CMakeLists.txt").write_text(*blocks(INSTALL, "cmake"))
    run_elsewhere("cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}", cwd=folder)
    run_elsewhere("cmake", "--build", "build", cwd=folder)
    assert "rewrote 1 Unsqueeze" in run_elsewhere("build/consumer", "model.onnx", "out.onnx", cwd=folder)
    assert "ai.onnx 17" in run_elsewhere(prefix / "bin/opshift", "inspect", "out.onnx", cwd=folder)


@pytest.fixture
def bazel(folder, tmp_path_factory):
    """Runs Bazel in a workspace that depends on this one."""
    texts = blocks(INSTALL, "starlark") + blocks(INSTALL, "text")
    for name, text in zip(("WORKSPACE", "BUILD", ".bazelrc"), texts, strict=True):
        (folder / name).write_text(text.replace("/path/to/opshift", str(ROOT)))
    command = [ROOT / "tools/bazel", "--batch", f"--output_base={tmp_path_factory.mktemp('output')}"]
    return lambda *arguments: run(*command, *arguments, cwd=folder)


def test_another_workspace_compiles_against_the_library(bazel, folder):
    bazel("build", "--output_groups=compilation_outputs", "//:consumer")
    assert list(folder.glob("bazel-bin/_objs/consumer/main*.o"))


@pytest.mark.slow  # Under another repository's name, the whole library compiles again.
def test_another_workspace_links_and_runs(bazel, folder):
    assert "rewrote 1 Unsqueeze" in bazel("run", "//:consumer", "--", folder / "model.onnx", folder / "out.onnx")


if __name__ == "__main__":
    sys.exit(pytest.main([__file__, "-p", "no:cacheprovider", "-o", "markers=slow", *sys.argv[1:]]))
