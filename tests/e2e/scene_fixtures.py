"""Converts FBX and OBJ files for the tests of what they mean."""

import pytest
from fbx_files import Fbx, Posed
from peers import khronos_errors

BLENDER = "Blender (stable FBX IO) - 3.4.1"


@pytest.fixture(name="outputs", scope="module")
def outputs_fixture():
    """The validator starts slowly, so it checks all of a module's outputs at its end."""
    files = []
    yield files
    assert khronos_errors(files) == {}


@pytest.fixture(name="convert")
def convert_fixture(tickwork, tmp_path, outputs):
    """Converts an OBJ's text, or a scene both as text and as binary. With `status`, returns the message."""

    def run(model, files=None, *options, status=0):
        if isinstance(model, Fbx):
            models = {"a.fbx": model.text(), "b.fbx": model.binary()}
        else:
            models = {"a.obj": model.encode()} if isinstance(model, str) else {"a.fbx": model}
        (tmp_path / "in").mkdir(exist_ok=True)
        for name, content in (models | (files or {})).items():
            (tmp_path / "in" / name).write_bytes(content)
        items = tickwork.items("optimize-models", tmp_path / "in", tmp_path / "out", *options, status=status)
        message = items[min(models)].get("message", "")
        if status != 0:
            return message
        assert len({file.read_bytes() for file in tmp_path.glob("out/*.glb")}) == 1
        outputs.append(tmp_path / "out/a.glb")
        result = Posed(outputs[-1])
        result.message = message
        return result

    return run


def triangle_at(x=0, y=0, z=0):
    return [[x, y, z], [x, y + 1, z], [x + 1, y, z]]
