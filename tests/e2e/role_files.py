"""Textures and materials for the tests of roles."""

import json

import numpy as np
import pytest
from PIL import Image


def save(path):
    """A grey image, which says nothing of its role."""
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(np.arange(256, dtype=np.uint8).reshape(16, 16)).save(path)


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def gltf(uri, slot="occlusionTexture"):
    model = {"asset": {"version": "2.0"}, "images": [{"uri": uri}], "textures": [{"source": 0}]}
    return json.dumps(model | {"materials": [{slot: {"index": 0}}]})


def mtl(path, slot="map_Pr"):
    return f"newmtl m\n{slot} {path}\n"


@pytest.fixture(name="art")
def art_fixture(tickwork, tmp_path):
    """A folder in the home folder, above which the search doesn't climb."""
    tickwork.env["HOME"] = str(tmp_path)
    return tmp_path / "art"


def role_of(tickwork, file):
    return tickwork.items("cook-textures", file, tickwork.home / "out", "--overwrite")[file.name]["role"]
