"""Models in a real window, judged by the pixels on the screen."""

import json

import numpy as np
from model_files import OBJ, Builder, fbx, picture
from PIL import Image, ImageGrab
from test_assets_pane import until_colour
from window import open_window

ORANGE, BLUE = (230, 120, 20), (20, 60, 240)
SQUARE = np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, -1, 0], [1, 1, 0], [-1, 1, 0]], "f4")


def save_sign(file, texture, path="rotation", values=((0, 0, 0, 1), (0, 1, 0, 0))):
    """An unlit square with one side, which an animation turns away."""
    model = Builder()
    model.mesh(SQUARE, material=model.material(texture))
    model.json["materials"][0] |= {"name": "Paint", "extensions": {"KHR_materials_unlit": {}}}
    keys = {
        "input": model.accessor(np.array([0, 900], "f4")),
        "output": model.accessor(np.array(values, "f4")),
        "interpolation": "STEP",
    }
    channel = {"sampler": 0, "target": {"node": 0, "path": path}}
    model.add("animations", name="Leave", samplers=[keys], channels=[channel])
    model.save(file)


def colour_at(window, name):
    widget = window.until(lambda: window.find(name))
    return ImageGrab.grab(xdisplay=window.env["DISPLAY"]).getpixel((widget.x, widget.y))[:3]


def until_grey(window, name):
    window.until(lambda: np.ptp(colour_at(window, name)) < 20)


def test_a_model_is_drawn_turned_and_animated_and_follows_its_texture(tickwork, display, tmp_path):
    project = tmp_path / "art"
    save_sign(project / "models/sign.gltf", "../paint.png")
    (project / "paint.png").write_bytes(picture(ORANGE))
    with open_window(tickwork, display, project) as window:
        window.click("Assets/models", times=2)
        until_colour(window, "sign.gltf/Thumbnail", ORANGE)
        window.click("Assets/sign.gltf")
        window.press("Return")
        until_colour(window, "Viewer/Model picture", ORANGE)
        assert window.paths("Viewer/Paint") and window.paths("Viewer/../paint.png, 4×4")

        (project / "paint.png").write_bytes(picture(BLUE))
        until_colour(window, "Viewer/Model picture", BLUE)
        window.hover("Viewer/Model")
        window.xdotool("mousedown", 1, "sleep", 0.2, "mousemove_relative", 300, 0, "sleep", 0.2, "mouseup", 1)
        until_grey(window, "Viewer/Model picture")
        window.press("0")
        until_colour(window, "Viewer/Model picture", BLUE)
        window.press("space")
        window.press("End")
        until_grey(window, "Viewer/Model picture")
        window.press("Home")
        until_colour(window, "Viewer/Model picture", BLUE)

        (project / "paint.png").unlink()
        window.until_shown('the texture "../paint.png" is missing')
        until_colour(window, "Viewer/Model picture", (255, 255, 255))


def test_fbx_and_obj_have_their_textures_and_bad_files_say_why(tickwork, display, tmp_path):
    project = tmp_path / "art"
    project.mkdir()
    Image.new("RGB", (4, 4), (255, 0, 0)).save(project / "red.tga")
    (project / "a.fbx").write_bytes(fbx("red.tga"))
    (project / "b.obj").write_text(OBJ)
    (project / "crate.mtl").write_text("newmtl Wood\nmap_Kd red.tga\nnorm bumps.png\n")
    (project / "bumps.png").write_bytes(b"no picture at all")
    loop = Builder()
    loop.mesh(SQUARE)
    loop.json["nodes"][0]["children"] = [0]
    loop.save(project / "c.gltf")

    def is_red(name):
        red, green, _ = colour_at(window, name)
        return red > 150 and green < 80

    with open_window(tickwork, display, project) as window:
        for name in ("a.fbx", "b.obj"):
            window.until(lambda name=name: is_red(f"{name}/Thumbnail"))
        window.click("Assets/b.obj")
        window.until(lambda: is_red("Preview/Model picture"))
        assert window.paths('the texture "bumps.png" is not a PNG')
        window.click("Assets/c.gltf")
        window.until_shown("c.gltf: has a node that is its own ancestor")


def test_a_result_is_shown_beside_its_source_with_one_camera(tickwork, display, tmp_path):
    project = tmp_path / "art"
    save_sign(project / "in/sign.gltf", "paint.png")
    (project / "in/paint.png").write_bytes(picture(ORANGE))

    def orange_in_each():
        screen = np.asarray(ImageGrab.grab(xdisplay=display).convert("RGB"))
        middle = window.until(lambda: window.find("Before and after/Model")).x
        orange = (screen == ORANGE).all(axis=2)
        return orange[:, :middle].sum(), orange[:, middle:].sum()

    with open_window(tickwork, display, project) as window:
        window.click("Assets/in", button=3)
        window.click("Menu/Optimize models…")
        window.fill("Form/output", "out")
        window.click("Form/Run")
        window.until_shown("Jobs/Optimize models/Done")
        window.click("Tabs/Results")
        window.click("Results/sign.gltf/sign.gltf")
        until_colour(window, "Before and after/Model picture", ORANGE)
        assert window.paths("2 triangles, glTF") and window.paths("2 triangles, GLB")
        fitted = orange_in_each()[0]
        window.click("Before and after/Model")
        window.press("minus")
        window.until(lambda: 0 < (sides := orange_in_each())[0] == sides[1] < 0.8 * fitted)


def test_a_model_that_faces_away_or_leaves_is_in_sight_and_one_of_no_size_says_so(tickwork, display, tmp_path):
    project = tmp_path / "art"
    save_sign(project / "a.gltf", "paint.png", "translation", [[0, 0, 0], [0, 1, 0]])
    (project / "paint.png").write_bytes(picture(ORANGE))
    model = json.loads((project / "a.gltf").read_text())
    model["nodes"][0] |= {"rotation": [0, 1, 0, 0], "translation": [900, 0, 0], "scale": [50, 50, 50]}
    (project / "a.gltf").write_text(json.dumps(model))
    model |= {"nodes": [{"mesh": 0, "scale": [0, 0, 0]}] * 3, "animations": []}
    (project / "b.gltf").write_text(json.dumps(model))
    with open_window(tickwork, display, project) as window:
        until_colour(window, "a.gltf/Thumbnail", ORANGE)
        window.click("Assets/a.gltf", times=2)
        until_colour(window, "Viewer/Model picture", ORANGE)
        window.press("space")
        window.press("End")
        window.until_shown("900.00 of 900.00 s")
        until_colour(window, "Viewer/Model picture", ORANGE)
        window.press("Next")
        window.until_shown("its scene shows nothing")
        assert window.paths("6 in the scene")


def test_a_toast_keeps_off_the_controls(tickwork, display, tmp_path):
    project = tmp_path / "art"
    save_sign(project / "in/sign.gltf", "paint.png")
    with open_window(tickwork, display, project) as window:
        window.click("Assets/in", button=3)
        window.click("Menu/Optimize models…")
        window.fill("Form/output", "out")
        window.click("Assets/in", times=2)
        window.click("Assets/sign.gltf")
        window.press("Return")
        bounds = window.until(lambda: window.find("Viewer/Bounds"))
        window.click("Form/Run")
        assert window.until(lambda: window.find("Toast/Optimize models failed")).x > bounds.x
