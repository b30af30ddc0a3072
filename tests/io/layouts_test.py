"""The ways in which real folders hold a model and its data."""

import os
import resource
import shutil
from pathlib import Path

import numpy as np
import pytest
from onnx import numpy_helper

from tests.io.support import (
    assert_loads_as,
    chain,
    change_keys,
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


def hugging_face_cache(folder):
    source = save_external(chain(), folder / "snapshots/main/onnx/m.onnx", "m.onnx_data")
    (folder / "blobs").mkdir()
    for blob, link in enumerate(list(source.parent.iterdir())):
        link.rename(folder / f"blobs/{blob}")
        link.symlink_to(f"../../../blobs/{blob}")
    return source


def hard_linked(folder):
    source = save_external(chain(), folder / "m.onnx")
    os.link(folder / "weights.bin", folder / "twin.bin")
    return source


def linked_data(folder):
    source = save_external(chain(), folder / "m.onnx")
    (folder / "weights.bin").rename(folder / "real.bin")
    (folder / "weights.bin").symlink_to("real.bin")
    return source


def linked_folder(folder):
    save_external(chain(), folder / "real/m.onnx")
    (folder / "link").symlink_to("real")
    return folder / "link/m.onnx"


def located(location, written=None):
    """Has a file for each tensor; the first tensor's location is spelled `written`."""

    def make(folder):
        source = save_external(chain(), folder / "m.onnx", location)
        return change_keys(source, location=written) if written else source

    return make


def with_keys(**changes):
    return lambda folder: change_keys(save_external(chain(), folder / "m.onnx"), **changes)


# With whether an output beside the input can share the files, which it can if onnx loads them.
LAYOUTS = {
    "hugging face cache": (hugging_face_cache, False),
    "hard link": (hard_linked, False),
    "linked data": (linked_data, False),
    "linked folder": (linked_folder, True),
    "subfolders": (located("weights/layer{}/w.bin"), True),
    "dot": (located("w{}", "./w0"), True),
    "down and up": (located("sub/w{}", "sub/../sub/w0"), True),
    "out and back": (located("w{}", "../in/w0"), False),
    "two dots in a name": (located("a..b{}"), False),
    "backslashes": (located("sub/deep/w{}", "sub\\deep\\w0"), True),
    "backslash in a name": (located("a\\b{}"), True),
    "non-ASCII": (located("重み é {}.bin"), True),
    "no offset": (with_keys(offset=None), True),
    "no length": (with_keys(length=None), True),
    "neither": (with_keys(offset=None, length=None), True),
    "zero length": (with_keys(length=0), True),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_output_loads_wherever_it_lands(tmp_path, layout):
    make, shares = LAYOUTS[layout]
    source = make(tmp_path / "in")
    opshift("check", source)
    beside, moved = source.with_name("new.onnx"), tmp_path / "else where/mödel 1.onnx"
    assert convert(source, beside)["data_action"] == ("shared" if shares else "copied")
    assert_loads_as(beside, chain())
    convert(source, moved)
    shutil.rmtree(tmp_path / "in")
    assert_loads_as(moved, chain())


@pytest.mark.parametrize("mode", ["auto", "copy", "repack", "inline"])
@pytest.mark.parametrize("location", ["m.onnx.data", "weights.bin"])
def test_converts_in_place(tmp_path, mode, location):
    path = save_external(chain(), tmp_path / "m.onnx", location)
    assert "--force" in refusal(path, path, status=2)
    answer = convert(path, path, "--force", "--external-data", mode)
    assert_loads_as(path, chain())
    assert set(names(tmp_path)) == {"m.onnx", *answer["data_files"]} | ({location} - {"m.onnx.data"})


def test_in_place_in_a_cache_leaves_the_blobs_alone(tmp_path):
    path = hugging_face_cache(tmp_path)
    blobs = listing(tmp_path / "blobs")
    convert(path, path, "--force")
    assert_loads_as(path, chain())
    assert listing(tmp_path / "blobs") == blobs


def test_output_name_with_two_dots_gets_a_location_that_onnx_takes(tmp_path):
    convert(save_external(chain(), tmp_path / "m.onnx"), tmp_path / "out/a...onnx")
    assert_loads_as(tmp_path / "out/a...onnx", chain())


def test_source_folder_is_only_read(tmp_path):
    source = save_external(chain(), tmp_path / "in/m.onnx")
    for path in *source.parent.iterdir(), source.parent:
        path.chmod(0o555)
    # Permissions do not hold root back, but making or removing a file would change the folder's time.
    before = listing(tmp_path)
    convert(source, tmp_path / "out/m.onnx")
    assert before.items() <= listing(tmp_path).items()
    source.parent.chmod(0o755)
    assert_loads_as(tmp_path / "out/m.onnx", chain())


def test_locations_do_not_start_at_the_working_directory(tmp_path):
    save_external(chain(), tmp_path / "in/m.onnx")
    save_external(chain(seed=1), tmp_path / "decoy.onnx")
    opshift("convert", "in/m.onnx", "new.onnx", cwd=tmp_path)
    assert_loads_as(tmp_path / "new.onnx", chain())


@pytest.mark.parametrize("mode", ["copy", "repack", "inline"])
def test_thousands_of_files_need_few_descriptors(tmp_path, mode):
    def limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (16, 16))

    model = holding(*(numpy_helper.from_array(np.full(300, i, np.float32), f"t{i}") for i in range(2000)))
    source, output = save_external(model, tmp_path / "in/m.onnx", "t{}"), tmp_path / "out/m.onnx"
    convert(source, output, "--external-data", mode, preexec_fn=limit)
    opshift("check", output, preexec_fn=limit)
    assert resolved(output) == model


@pytest.mark.parametrize("how", ["absolute", "climbs", "links"])
def test_data_outside_the_folder_needs_a_flag(tmp_path, how):
    model = resolved(save_external(chain(1), tmp_path / "store/m.onnx"))
    data = tmp_path / "store/weights.bin"
    source = save(model, tmp_path / "in/m.onnx")
    (tmp_path / "in/link").symlink_to(data)
    change_keys(source, location={"absolute": data, "climbs": Path("../store/weights.bin"), "links": "link"}[how])
    message = refusal(source, source.with_name("new.onnx"), status=3)
    assert all(part in message for part in ("'w0'", how, "--allow-outside-data"))
    convert(source, source.with_name("new.onnx"), "--allow-outside-data")
    data.unlink()
    assert_loads_as(source.with_name("new.onnx"), model)
