"""No failure, signal or second run loses a file or leaves litter. faults_test.cc fails each call in turn."""

import fcntl
import os
import resource
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pytest
from onnx import numpy_helper

from tests.io.support import (
    OPSHIFT,
    assert_loads_as,
    chain,
    convert,
    holding,
    listing,
    names,
    opshift,
    refusal,
    resolved,
    save,
    save_external,
)

STAGING = ".m.onnx.opshift-partial"


def test_running_again_does_not_grow_the_folder(tmp_path):
    output = tmp_path / "out/m.onnx"
    shards = "--external-data=repack", "--max-shard-size=2KiB"
    for seed, flags in enumerate([(), (), shards, shards, (), ("--external-data=inline",)]):
        source = save_external(chain(seed=seed), tmp_path / f"{seed}/m.onnx")
        for _ in range(2):
            files = convert(source, output, "--force", *flags)["data_files"]
            assert names(output.parent) == ["m.onnx", *files]
            assert all("-" not in name for name in files)
            assert resolved(output) == chain(seed=seed)


def test_a_file_in_the_way_of_the_data_needs_force(tmp_path):
    source = save_external(chain(), tmp_path / "in/m.onnx")
    (tmp_path / "m.onnx.data").write_text("something")
    assert "m.onnx.data' already exists" in refusal(source, tmp_path / "m.onnx", status=2)
    convert(source, tmp_path / "m.onnx", "--force")
    assert_loads_as(tmp_path / "m.onnx", chain())


@pytest.mark.parametrize("other", ["other.onnx", "m.onnx.bak", "no_extension"])
@pytest.mark.parametrize("mode", ["copy", "inline"])
def test_force_spares_the_files_of_another_model(tmp_path, other, mode):
    output = save_external(chain(seed=1), tmp_path / "out/m.onnx", "m.onnx.data")
    shutil.copy(output, output.with_name(other))
    for name in "m.onnx.data.txt", "m.onnx.data.20240101", "m.onnx_data", "m2.onnx.data":
        output.with_name(name).write_text("not ours")
    before = listing(output.parent)
    del before["m.onnx"]
    source = save_external(chain(), tmp_path / "m.onnx")
    for _ in range(2):
        files = convert(source, output, "--force", "--external-data", mode)["data_files"]
        assert files == (["m.onnx.data-2"] if mode == "copy" else [])
        assert {k: v for k, v in listing(output.parent).items() if k not in ("m.onnx", *files)} == before
    assert_loads_as(output, chain())


def test_force_spares_a_file_that_another_model_names_by_its_absolute_path(tmp_path):
    other = save_external(chain(1, seed=1), tmp_path / "other.onnx", str(tmp_path / "m.onnx.data"))
    convert(save_external(chain(), tmp_path / "in/m.onnx"), tmp_path / "m.onnx", "--force")
    assert resolved(other) == chain(1, seed=1)


def test_force_spares_the_data_of_the_input(tmp_path):
    source = save_external(chain(), tmp_path / "renamed.onnx", "m.onnx.data")
    before = listing(tmp_path)
    for mode in "repack", "auto", "inline":
        convert(source, tmp_path / "m.onnx", "--force", "--external-data", mode)
        assert before.items() <= listing(tmp_path).items()
        assert_loads_as(tmp_path / "m.onnx", chain())


def test_output_cannot_replace_weights(tmp_path):
    source = save_external(chain(), tmp_path / "m.onnx")
    save_external(chain(), tmp_path / "other.onnx", "other.bin")
    for name in "weights.bin", "other.bin":
        assert "not even --force" in refusal(source, tmp_path / name, "--force", status=2)


def test_replacing_a_link_leaves_its_target(tmp_path):
    (tmp_path / "precious").write_text("kept")
    for name in "m.onnx", "m.onnx.data":
        (tmp_path / name).symlink_to("precious")
    convert(save_external(chain(), tmp_path / "in/m.onnx"), tmp_path / "m.onnx", "--force")
    assert (tmp_path / "precious").read_text() == "kept"
    assert_loads_as(tmp_path / "m.onnx", chain())


def test_a_private_output_stays_private(tmp_path):
    output = save(chain(), tmp_path / "out/m.onnx")
    output.chmod(0o600)
    convert(output, output, "--force", "--external-data", "repack")
    assert [path.stat().st_mode & 0o777 for path in output.parent.iterdir()] == [0o600, 0o600]


@pytest.mark.parametrize("make", [os.mkdir, os.mkfifo])
def test_output_is_no_file(tmp_path, make):
    make(tmp_path / "new.onnx")
    assert "name a file" in refusal(save(chain(), tmp_path / "m.onnx"), tmp_path / "new.onnx", "--force", status=4)


def test_output_folder_is_missing(tmp_path):
    answer = opshift("convert", save(chain(), tmp_path / "m.onnx"), tmp_path / "absent/m.onnx", status=4)
    assert "folder does not exist" in answer["error"]["message"]


@pytest.mark.parametrize("mode", ["copy", "repack", "inline"])
def test_a_failed_write_is_not_called_a_size_problem(tmp_path, mode):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    output = save_external(chain(seed=1), tmp_path / "out/m.onnx", "m.onnx.data")
    source = save_external(chain(), tmp_path / "m.onnx")
    message = refusal(source, output, "--force", "--external-data", mode, status=4, preexec_fn=limit)
    assert message == f"cannot write '{output}': File too large"


def test_two_runs_cannot_write_one_output(tmp_path):
    (tmp_path / STAGING).mkdir()
    held = os.open(tmp_path / STAGING, os.O_RDONLY)
    fcntl.flock(held, fcntl.LOCK_EX)
    assert "another conversion" in refusal(save(chain(), tmp_path / "in/m.onnx"), tmp_path / "m.onnx", status=4)
    os.close(held)


def test_copies_to_another_file_system(tmp_path):
    model = holding(numpy_helper.from_array(np.arange(500_000, dtype=np.int32), "w"))
    source = save_external(model, tmp_path / "m.onnx")
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        convert(source, Path(folder, "m.onnx"))
        assert resolved(Path(folder, "m.onnx")) == model


@pytest.fixture(scope="module")
def many_files(tmp_path_factory):
    model = holding(*(numpy_helper.from_array(np.full(9, i, np.float32), f"t{i}") for i in range(3000)))
    return save_external(model, tmp_path_factory.mktemp("many") / "m.onnx", "t{}")


def stop_while_staging(command, staging):
    """Returns the process frozen before it has staged half of its files, trying again if it got further."""
    for _ in range(20):
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        while not staging.exists() and process.poll() is None:
            pass
        process.send_signal(signal.SIGSTOP)
        if process.returncode is None:
            os.waitid(os.P_PID, process.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
            if staging.exists() and len(names(staging)) < 1500 and len(names(staging.parent)) < 1500:
                return process
        process.kill()
        process.wait()
        shutil.rmtree(staging.parent)
        staging.parent.mkdir()
    pytest.fail("the conversion was never caught while staging")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_leaves_no_output(tmp_path, many_files, number):
    output = tmp_path / "m.onnx"
    process = stop_while_staging([OPSHIFT, "convert", many_files, output], tmp_path / STAGING)
    process.send_signal(number)
    process.send_signal(signal.SIGCONT)
    assert process.wait() == -number
    assert os.listdir(tmp_path) == ([STAGING] if number == signal.SIGKILL else [])
    # The next run clears what a killed one could not.
    convert(many_files, output, "--external-data", "inline")
    assert names(tmp_path) == ["m.onnx"]
