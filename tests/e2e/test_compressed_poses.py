"""optimize-models --compress on models that move far from their rest pose, or mix large and small things."""

import numpy as np
import pytest
from model_files import Builder, grid
from test_compress_models import animate, compress_fixture, hills, in_order, numbered, outputs_fixture, three, turns

__all__ = ["compress_fixture", "outputs_fixture"]

TIMES = np.linspace(0, 2, 61)
LAND = grid(8, hills)


def along(axis, values):
    return np.outer(values, np.eye(3)[axis])


def pops_in(model):
    numbered(model, LAND)
    numbered(model, LAND * 0.3)
    model.json["nodes"][0]["children"] = [model.add("nodes", scale=[0.001] * 3, children=[1])]
    grows = 2, "scale", np.outer(np.clip(TIMES * 4, 0.001, 1), [1, 1, 1])
    bobs = 1, "translation", along(1, 0.08 * np.sin(TIMES * 6))
    animate(model, TIMES, (0, "translation", along(0, TIMES / 10)), grows, bobs, (1, "rotation", turns(TIMES**2)))
    return [0]


def has_a_long_morph(model):
    numbered(model, LAND)["targets"] = [{"POSITION": model.accessor(LAND * np.float32([20, 0, 0]))}]
    animate(model, TIMES, (0, "weights", 0.5 + 0.5 * np.sin(TIMES * 3)))
    return [0]


def has_a_large_weight(model):
    numbered(model, LAND)["targets"] = [{"POSITION": model.accessor(LAND * 0 + np.float32(5e-5))}]
    animate(model, TIMES, (0, "weights", TIMES * 1000))
    return [0]


def stretches(model):
    rope = grid(41) * [1, 0.02, 0]
    bone, share = np.divmod(rope[:, 0] * 19.98, 1)
    weights = np.float32(np.c_[1 - share, share, 0 * share, 0 * share])
    numbered(model, rope, JOINTS_0=np.uint16(np.c_[bone, bone + 1, bone, bone] * (weights > 0)), WEIGHTS_0=weights)
    joints = [model.add("nodes", translation=[index / 20, 0, 0]) for index in range(21)]
    binds = np.tile(np.eye(4, dtype="f4").ravel(), (21, 1))
    binds[:, 12] = -np.arange(21) / 20
    model.json["nodes"][0]["skin"] = model.add("skins", joints=joints, inverseBindMatrices=model.accessor(binds))
    animate(model, TIMES, (joints[-1], "translation", along(0, 1 + TIMES)))
    return [0, model.add("nodes", children=joints)]


def orbits(model):
    numbered(model, LAND - 0.5)
    arm = model.add("nodes", children=[0])
    swings = arm, "rotation", turns(0.6 * np.sin(TIMES * 2))
    animate(model, TIMES, swings, (0, "translation", along(1, 0 * TIMES + 100)))
    return [arm]


@pytest.mark.parametrize("make", [pops_in, has_a_long_morph, has_a_large_weight, stretches, orbits])
def test_a_pose_far_from_rest_stays_within_a_thousandth(compress, tickwork, tmp_path, make):
    model = Builder()
    model.json["scene"] = model.add("scenes", nodes=make(model))
    compress(model)
    tickwork.run("optimize-models", tmp_path / "in", tmp_path / "plain")
    assert three("poses", tmp_path / "plain/a.glb", tmp_path / "out/a.glb")[0] < 0.001


@pytest.mark.parametrize("speed", [0, 1])
def test_a_button_on_a_ship_moves_as_finely_as_one_alone(compress, speed):
    model, presses = Builder(), along(2, -0.015 * np.sin(TIMES * 3) ** 2)
    numbered(model, LAND * 200)
    numbered(model, LAND * 0.3)
    ship = model.add("nodes", children=[0, 1])
    animate(model, TIMES, (ship, "translation", along(0, TIMES * speed)), (1, "translation", presses))
    result = compress(model)
    animation = result.json["animations"][0]
    (sampler,) = [animation["samplers"][c["sampler"]] for c in animation["channels"] if c["target"]["node"] == 1]
    depths = np.interp(TIMES, result.accessor(sampler["input"]).ravel(), result.accessor(sampler["output"])[:, 2])
    assert np.abs(depths - presses[:, 2]).max() < 0.3 / 1000


@pytest.mark.parametrize("angle", [0, 0.7])
@pytest.mark.parametrize("has_own_node", [False, True])
def test_a_poster_stays_off_its_wall(compress, angle, has_own_node):
    cos, sin = np.cos(angle), np.sin(angle)
    turn = np.array([[cos, 0, -sin], [0, 1, 0], [sin, 0, cos]])
    corners = np.array([[20 * index, index, z] for index, z in enumerate([0, 13.37, 41.21, 55.553, 80])])
    walls = np.vstack([grid(1) * [10, 4, 0] + corner for corner in corners]) @ turn
    posters = np.vstack([grid(1) + corner + [5, 1, 0.002] for corner in corners]) @ turn
    model, origin = Builder(), np.array([3.3, 0.7, -9.1]) * has_own_node
    if has_own_node:
        numbered(model, walls)
        numbered(model, posters - origin)
        model.json["nodes"][1]["translation"] = origin.tolist()
    else:
        numbered(model, np.vstack([walls, posters]))
    result = compress(model)
    points = np.vstack([in_order(result, "POSITION", at) + origin * at for at in range(len(result.primitives))])
    wall_depths, poster_depths = (points @ turn[2]).reshape(2, len(corners), -1)
    assert (poster_depths.min(axis=1) - wall_depths.max(axis=1)).min() > 0.001


def test_rounded_points_are_not_called_unchanged(tickwork, tmp_path):
    model = Builder()
    numbered(model, LAND)["mode"] = 0
    numbered(model, LAND + 1)["extensions"] = {"ACME_cloth": {}}
    model.json["extensionsUsed"] = ["ACME_cloth"]
    model.save(tmp_path / "in/a.gltf")
    message = tickwork.items("optimize-models", tmp_path / "in", tmp_path / "out", "--compress")["a.gltf"]["message"]
    assert "strips or fans went straight to rounding" in message
    assert "ACME_cloth passed through unchanged" in message
