"""optimize-models' --max-texture-size, --textures and --share-textures."""

import io
import shutil
import struct

import numpy as np
import pytest
from gpu_blocks import transcode
from model_files import Builder, Gltf, grid, picture, textured
from peers import khronos_errors
from PIL import Image
from test_builds import write_recipe
from texture_files import ktx2

BASIS = "KHR_texture_basisu"


@pytest.fixture(name="optimize")
def optimize_fixture(tickwork, tmp_path):
    (tmp_path / "in").mkdir()
    return lambda *options: tickwork.items("optimize-models", tmp_path / "in", tmp_path / "out", *options)


def stripes(first, second, side=16):
    """Columns of two colours in turn."""
    return Image.fromarray(np.tile(np.uint8([first, second]), (side, side // 2, 1)))


def save_model(folder, slots, sampler=None, **members):
    """A square whose material shows these images, by slot. The same image in two slots is one texture."""
    model, uses, textures = Builder(), {}, {}
    for slot, image in slots.items():
        if id(image) not in textures:
            name = f"{slot}.{getattr(image, 'suffix', 'png')}"
            image.save(folder / name)
            source = {"source": model.add("images", uri=name)}
            textures[id(image)] = model.add("textures", **source, sampler=model.add("samplers", **sampler or {}))
        uses[slot] = {"index": textures[id(image)]}
    core = {slot: uses.pop(slot) for slot in ("baseColorTexture", "metallicRoughnessTexture") if slot in uses}
    model.mesh(grid(1), material=model.add("materials", pbrMetallicRoughness=core, **uses, **members))
    model.save(folder / "a.gltf")
    return model


def image_in(result, slot):
    material = result.material()
    texture = result.json["textures"][(material | material["pbrMetallicRoughness"])[slot]["index"]]
    return result.images()[texture.get("extensions", {}).get(BASIS, texture)["source"]]


def pixels_in(result, slot):
    return np.asarray(Image.open(io.BytesIO(image_in(result, slot)))).astype(int)


def errors_beyond_ktx2(files):
    """The validator doesn't know KHR_texture_basisu, and so refuses its media type."""
    errors = [error for found in khronos_errors(files).values() for error in found]
    return [error for error in errors if "image/ktx2" not in error["message"]]


def test_each_texture_shrinks_by_its_role(optimize, tmp_path):
    both, small = stripes([0, 0, 0], [255, 255, 255]), stripes([9, 9, 9], [99, 99, 99], side=4)
    normals = stripes([218, 128, 218], [37, 128, 218])
    slots = {"baseColorTexture": both, "occlusionTexture": both, "normalTexture": normals, "emissiveTexture": small}
    save_model(tmp_path / "in", slots)
    message = optimize("--max-texture-size", 4)["a.gltf"]["message"]
    result = Gltf(tmp_path / "out/a.glb")
    assert 'the texture "normalTexture.png" went from 16×16 to 4×4' in message
    for slot, expected in {"baseColorTexture": 188, "occlusionTexture": 128, "normalTexture": [128, 128, 255]}.items():
        assert pixels_in(result, slot).shape == (4, 4, 3)
        assert np.abs(pixels_in(result, slot) - expected).max() <= 1, slot
    assert image_in(result, "emissiveTexture") == (tmp_path / "in/emissiveTexture.png").read_bytes()
    assert khronos_errors([result.file]) == {}


@pytest.mark.parametrize(("mode", "expected"), [("OPAQUE", [188, 188, 0]), ("BLEND", [255, 0, 0])])
def test_alpha_weighs_colour_only_where_it_is_opacity(optimize, tmp_path, mode, expected):
    save_model(tmp_path / "in", {"baseColorTexture": stripes([255, 0, 0, 255], [0, 255, 0, 0])}, alphaMode=mode)
    optimize("--max-texture-size", 4)
    assert np.abs(pixels_in(Gltf(tmp_path / "out/a.glb"), "baseColorTexture")[..., :3] - expected).max() <= 1


def test_a_cutout_covers_as_much_as_before(optimize, tmp_path):
    leaves = np.full((128, 128, 4), 255, "u1")
    leaves[..., 3] *= np.random.default_rng(1).random((128, 128)) < 0.3
    save_model(tmp_path / "in", {"baseColorTexture": Image.fromarray(leaves)}, alphaMode="MASK", alphaCutoff=0.7)
    optimize("--max-texture-size", 32)
    assert 0.27 < (pixels_in(Gltf(tmp_path / "out/a.glb"), "baseColorTexture")[..., 3] >= 0.7 * 255).mean() < 0.33


@pytest.mark.parametrize("has_own_texture", [False, True])
def test_a_cutout_keeps_its_cover_when_its_image_also_glows(optimize, tmp_path, has_own_texture):
    is_leaf = np.random.default_rng(1).random((128, 128, 1)) < 0.25
    leaves = Image.fromarray(np.where(is_leaf, [0, 160, 0, 255], [255, 0, 255, 0]).astype("u1"))
    model = save_model(tmp_path / "in", {"baseColorTexture": leaves, "emissiveTexture": leaves}, alphaMode="MASK")
    if has_own_texture:
        model.json["materials"][0]["emissiveTexture"] = {"index": model.add("textures", source=0)}
        model.save(tmp_path / "in/a.gltf")
    optimize("--max-texture-size", 32)
    result = Gltf(tmp_path / "out/a.glb")
    mask = pixels_in(result, "baseColorTexture")
    assert 0.22 < (mask[..., 3] >= 128).mean() < 0.28
    assert mask[mask[..., 3] >= 128, 0].max() == 0
    assert pixels_in(result, "emissiveTexture")[..., 0].mean() > 200


def test_an_opaque_image_stays_one_whatever_its_alpha_would_mean(optimize, tmp_path):
    image = stripes([255, 0, 0, 255], [0, 255, 0, 255])
    save_model(tmp_path / "in", {"baseColorTexture": image, "emissiveTexture": image}, alphaMode="MASK")
    optimize("--max-texture-size", 4)
    result = Gltf(tmp_path / "out/a.glb")
    assert len(result.json["textures"]) == len(result.images()) == 1


def test_a_jpeg_is_shrunk_as_it_is_stored(optimize, tmp_path):
    photo, exif = Image.new("RGB", (64, 32), "red"), Image.Exif()
    photo.paste("blue", (0, 0, 32, 32))
    exif[274] = 6
    photo.save(tmp_path / "in/a.jpg", exif=exif)
    textured(tmp_path / "in/a.gltf", "a.jpg")
    assert "from 64×32 to 16×8" in optimize("--max-texture-size", 16)["a.gltf"]["message"]
    pixels = pixels_in(Gltf(tmp_path / "out/a.glb"), "baseColorTexture")
    assert pixels.shape == (8, 16, 3) and pixels[:, 3, 2].min() > 200 and pixels[:, 12, 0].min() > 200


def test_the_sampler_decides_the_edges_and_the_filter(optimize, tmp_path):
    halves = np.zeros((32, 32, 3), "u1")
    halves[:, 16:] = 255
    edges = []
    for sampler in ({}, {"wrapS": 33071, "wrapT": 33071}, {"magFilter": 9728}):
        save_model(tmp_path / "in", {"occlusionTexture": Image.fromarray(halves)}, sampler)
        optimize("--max-texture-size", 8)
        edges.append(pixels_in(Gltf(tmp_path / "out/a.glb"), "occlusionTexture")[0, :, 0])
    assert edges[0][0] > 10 and edges[1][0] == 0 and edges[1][3] > 10
    assert edges[2].tolist() == [0] * 4 + [255] * 4


def test_a_jpeg_stays_a_jpeg(optimize, tmp_path):
    photo = Image.new("RGB", (64, 32), (200, 120, 40))
    photo.suffix = "jpg"
    save_model(tmp_path / "in", {"baseColorTexture": photo})
    optimize("--max-texture-size", 16)
    image = Image.open(io.BytesIO(image_in(Gltf(tmp_path / "out/a.glb"), "baseColorTexture")))
    assert (image.format, image.size) == ("JPEG", (16, 8))


def header_of(file):
    """The size, the number of levels, and the colour model, primaries, transfer function and channel."""
    start = struct.unpack_from("<I", file, 48)[0]
    return *struct.unpack_from("<2I12xI", file, 20), *file[start + 12 : start + 15], file[start + 31] & 15


def test_ktx2_follows_the_extension_and_is_read_again(optimize, tickwork, tmp_path):
    shade = np.linspace(40, 200, 30).astype("u1")
    color = Image.fromarray(np.tile(np.stack([shade, shade[::-1], 0 * shade + 90, shade], axis=1), (18, 1, 1)))
    both = Image.new("RGB", (32, 32), (10, 130, 250))
    slots = {"baseColorTexture": color, "emissiveTexture": both, "metallicRoughnessTexture": both}
    save_model(tmp_path / "in", slots, {"wrapS": 33071}, alphaMode="BLEND")
    optimize("--textures", "ktx2", "--compress")
    result = Gltf(tmp_path / "out/a.glb")
    assert BASIS in result.json["extensionsRequired"] and not any("source" in t for t in result.json["textures"])
    assert {image["mimeType"] for image in result.json["images"]} == {"image/ktx2"}
    assert header_of(image_in(result, "baseColorTexture")) == (32, 20, 6, 166, 1, 2, 3)
    assert header_of(image_in(result, "emissiveTexture")) == (32, 32, 6, 166, 1, 2, 0)
    assert header_of(image_in(result, "metallicRoughnessTexture")) == (32, 32, 6, 166, 0, 1, 0)
    assert errors_beyond_ktx2([result.file]) == []
    (tmp_path / "color.ktx2").write_bytes(image_in(result, "baseColorTexture"))
    expected = np.dstack([channel.resize((32, 20), Image.BICUBIC) for channel in color.split()])
    assert np.abs(transcode(tmp_path / "color.ktx2", ["bc7"])["bc7"].astype(int) - expected).mean() < 2

    assert not tickwork.items("audit", tmp_path / "out")["a.glb"].get("findings")
    tickwork.run("optimize-models", tmp_path / "out", tmp_path / "again", "--textures", "ktx2", "--compress")
    assert (tmp_path / "again/a.glb").read_bytes() == result.file.read_bytes()
    tickwork.run("optimize-models", tmp_path / "out", tmp_path / "small", "--max-texture-size", 8)
    small = Gltf(tmp_path / "small/a.glb")
    assert header_of(image_in(small, "emissiveTexture")) == (8, 8, 4, 166, 1, 2, 0)
    assert header_of(image_in(small, "baseColorTexture")) == (8, 8, 4, 166, 1, 2, 3)


def test_ktx2_takes_the_place_of_a_webp_and_its_fallback(optimize, tmp_path):
    model = save_model(tmp_path / "in", {"baseColorTexture": Image.new("RGB", (5, 6))}, {"magFilter": 9728})
    (tmp_path / "in/a.webp").write_bytes(picture(kind="WEBP"))
    model.json["textures"][0]["extensions"] = {"EXT_texture_webp": {"source": model.add("images", uri="a.webp")}}
    model.json["extensionsUsed"] = ["EXT_texture_webp"]
    model.save(tmp_path / "in/a.gltf")
    optimize("--textures", "ktx2")
    result = Gltf(tmp_path / "out/a.glb")
    assert result.json["extensionsUsed"] == [BASIS] == list(result.json["textures"][0]["extensions"])
    assert header_of(image_in(result, "baseColorTexture"))[:2] == (20, 12)
    assert b"WEBP" not in result.file.read_bytes()


def test_ktx2_keeps_an_extension_whose_source_is_no_image(optimize, tmp_path):
    model = save_model(tmp_path / "in", {"baseColorTexture": Image.new("RGB", (4, 4))})
    model.json["textures"][0]["extensions"] = {"ACME_credit": {"source": "photo"}}
    model.json["extensionsUsed"] = ["ACME_credit"]
    model.save(tmp_path / "in/a.gltf")
    optimize("--textures", "ktx2")
    result = Gltf(tmp_path / "out/a.glb")
    assert result.json["textures"][0]["extensions"] == {"ACME_credit": {"source": "photo"}, BASIS: {"source": 0}}
    assert "ACME_credit" in result.json["extensionsUsed"]


def test_what_cant_be_decoded_is_kept_and_the_item_says_so(optimize, tmp_path):
    etc1s = ktx2([b"0123456789"], scheme=1, unpacked=0, model=163)
    (tmp_path / "in/a.ktx2").write_bytes(etc1s)
    model = Builder()
    model.mesh(grid(1), material=model.material("a.ktx2"))
    model.json |= {"textures": [{"extensions": {BASIS: {"source": 0}}}], "extensionsUsed": [BASIS]}
    model.save(tmp_path / "in/a.gltf")
    message = optimize("--textures", "ktx2", "--max-texture-size", 4)["a.gltf"]["message"]
    assert 'the texture "a.ktx2" is ETC1S, which can\'t be decoded, so it was kept as it is' in message
    assert Gltf(tmp_path / "out/a.glb").images() == [etc1s]


def shared(folder):
    return sorted(file.read_bytes() for file in folder.glob("textures/*"))


def test_a_texture_is_shared_by_its_content_whatever_its_name(optimize, tickwork, tmp_path):
    red, blue, green = picture((255, 0, 0)), picture((0, 0, 255)), picture((0, 255, 0))
    for model, name, image in [("a", "wood.png", red), ("x/y/b", "oak.png", red), ("x/c", "wood.png", blue)]:
        textured(tmp_path / f"in/{model}.gltf", name)
        (tmp_path / f"in/{model}.gltf").with_name(name).write_bytes(image)
    tickwork.run("optimize-models", tmp_path / "in/a.gltf", tmp_path / "packed")
    (tmp_path / "packed/a.glb").rename(tmp_path / "in/x/embedded.glb")

    def images():
        files = sorted((tmp_path / "out").rglob("*.glb"))
        assert not any(b"PNG" in file.read_bytes() for file in files)
        return {file.stem: Gltf(file).images()[0] for file in files}

    optimize("--share-textures")
    assert images() == {"a": red, "b": red, "c": blue, "embedded": red}
    assert shared(tmp_path / "out") == sorted([red, blue])
    assert not any(item.get("findings") for item in tickwork.items("audit", tmp_path / "out").values())
    tickwork.run("optimize-models", tmp_path / "in", tmp_path / "alone", "--share-textures", "--only", "x/y/b.gltf")
    assert (tmp_path / "alone/x/y/b.glb").read_bytes() == (tmp_path / "out/x/y/b.glb").read_bytes()

    (tmp_path / "in/wood.png").write_bytes(green)
    (tmp_path / "in/x/c.gltf").unlink()
    items = optimize("--share-textures", "--prune")
    assert [name for name, item in items.items() if item["status"] != "fresh"] == ["a.gltf"]
    assert images() == {"a": green, "b": red, "embedded": red}
    assert shared(tmp_path / "out") == sorted([red, green])
    optimize("--prune")
    assert not (tmp_path / "out/textures").exists()


def save_twins(folder):
    for name in "ab":
        textured(folder / f"{name}.gltf", f"{name}.png")
        (folder / f"{name}.png").write_bytes(picture())


def test_the_model_is_listed_before_its_shared_textures(optimize, tmp_path):
    save_twins(tmp_path / "in")
    for is_fresh in (False, True):
        item = optimize("--share-textures")["a.gltf"]
        assert (item["status"] == "fresh") == is_fresh
        assert item["outputs"][0] == "a.glb" and len(item["outputs"]) == 2


@pytest.mark.parametrize("rounds", [["ab"], ["b", "a"]])
def test_an_edited_model_that_is_kept_keeps_its_textures(optimize, tmp_path, rounds):
    save_twins(tmp_path / "in")
    textured(tmp_path / "in/other.gltf", "other.png")
    (tmp_path / "in/other.png").write_bytes(picture((1, 2, 3)))
    optimize("--share-textures")
    edited = tmp_path / "out/b.glb"
    edited.write_bytes(edited.read_bytes().replace(b"TEXCOORD_0", b"TEXCOORD_1"))
    for names in rounds:
        for name in names:
            (tmp_path / f"in/{name}.gltf").unlink()
        optimize("--share-textures", "--prune")
    assert not (tmp_path / "out/a.glb").exists()
    assert Gltf(edited).images() == [picture()]
    edited.unlink()
    optimize("--share-textures", "--prune")
    assert shared(tmp_path / "out") == [picture((1, 2, 3))]


def test_only_pruning_removes_a_shared_texture(optimize, tmp_path):
    save_twins(tmp_path / "in")
    optimize("--share-textures")
    shutil.rmtree(tmp_path / "out/.tickwork")
    optimize("--share-textures", "--only", "a.gltf")
    (tmp_path / "in/a.png").write_bytes(picture((1, 2, 3)))
    optimize("--share-textures", "--only", "a.gltf")
    assert Gltf(tmp_path / "out/b.glb").images() == [picture()]
    (tmp_path / "in/a.png").write_bytes(picture((4, 5, 6)))
    optimize("--share-textures", "--prune")
    assert shared(tmp_path / "out") == sorted([picture(), picture((4, 5, 6))])


def test_a_later_step_reads_shared_textures_that_another_model_has_left(tickwork, tmp_path):
    save_twins(tmp_path / "art")
    models = {"tool": "optimize-models", "input": "art", "output": "out", "share-textures": True}
    write_recipe(tmp_path, models, {"tool": "convert-images", "input": "out", "output": "web", "format": "webp"})
    tickwork.run("build", cwd=tmp_path)
    assert len(shared(tmp_path / "web")) == 1
    (tmp_path / "art/a.png").write_bytes(picture((1, 2, 3)))
    tickwork.run("build", cwd=tmp_path)
    tickwork.run("build", "--prune", cwd=tmp_path)
    assert len(shared(tmp_path / "out")) == len(shared(tmp_path / "web")) == 2
