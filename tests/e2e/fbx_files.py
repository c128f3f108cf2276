"""Writes FBX scenes, as text or binary, and poses the GLB that they become, without the program's help."""

import struct
import zlib

import numpy as np
from model_files import Gltf, matrix_of

SECOND = 46186158000
TRIANGLE = [0, 0, 0, 1, 0, 0, 0, 1, 0]
# The flags of a key.
HOLD, HOLD_NEXT, LINEAR, CUBIC, AUTOMATIC, TCB = 0x2, 0x102, 0x4, 0x408, 0x2108, 0x208


def record(name, *values, children=()):
    return name, values, list(children)


def fields(members):
    """Records for a dictionary. A dictionary in it is a record's children, and a list is an array."""
    return [
        record(name, children=fields(value))
        if isinstance(value, dict)
        else record(name, np.array(value) if isinstance(value, list) else value)
        for name, value in members.items()
    ]


def properties(values):
    rows = [record("P", name, "", "", "A", *(v if isinstance(v, tuple) else [v])) for name, v in values.items()]
    return record("Properties70", children=rows)


def as_text(name, values, children):
    def spell(value):
        if isinstance(value, np.ndarray):
            numbers = value.view("i4") if name == "KeyAttrDataFloat" else value
            return f"*{len(value)} {{\na: {','.join(map(str, numbers.tolist()))}\n}}"
        return '"' + "::".join(value.split("\0\1")[::-1]) + '"' if isinstance(value, str) else str(value)

    inside = " {\n" + "".join(as_text(*child) for child in children) + "}" if children else ""
    return f"{name}: {', '.join(map(spell, values))}{inside}\n"


def as_binary(offset, name, values, children):
    def pack(value):
        if isinstance(value, np.ndarray):
            packed = zlib.compress(value.tobytes())
            letter = {"int64": b"l", "float64": b"d", "float32": b"f"}[value.dtype.name]
            return letter + struct.pack("<III", len(value), 1, len(packed)) + packed
        if isinstance(value, str):
            return b"S" + struct.pack("<I", len(value.encode())) + value.encode()
        return b"L" + struct.pack("<q", value) if isinstance(value, int) else b"D" + struct.pack("<d", value)

    data = b"".join(map(pack, values))
    body = name.encode() + data
    for child in children:
        body += as_binary(offset + 13 + len(body), *child)
    body += bytes(13 if children else 0)
    return struct.pack("<IIIB", offset + 13 + len(body), len(values), len(data), len(name)) + body


class Fbx:
    """A scene in metres, at 24 frames a second. Each method that adds an object returns its id."""

    def __init__(self, creator="Tests", **settings):
        self.creator, self.objects, self.links = creator, [], []
        self.settings = {"UnitScaleFactor": 100, "TimeMode": 11} | settings

    def link(self, source, target, to_property=None):
        self.links.append(
            record("C", "OP", source, target, to_property) if to_property else record("C", "OO", source, target)
        )

    def add(self, kind, name, subtype, target, values=None, to_property=None, **members):
        number = len(self.objects) + 1
        children = [properties(values or {}), *fields(members)]
        self.objects.append(record(kind, number, f"{name}\0\1{kind}", subtype, children=children))
        self.link(number, target, to_property)
        return number

    def model(self, name, values=None, parent=0):
        return self.add("Model", name, "Null", parent, values)

    def mesh(self, model, points=TRIANGLE, polygons=(0, 1, -3), **layers):
        return self.add(
            "Geometry",
            "",
            "Mesh",
            model,
            Vertices=list(map(float, points)),
            PolygonVertexIndex=list(polygons),
            **layers,
        )

    def shown(self, values=None, parent=0, **mesh):
        """A model with a triangle."""
        model = self.model("Thing", values, parent)
        self.mesh(model, **mesh)
        return model

    def material(self, model, values=None, maps=None, placement=None):
        material = self.add("Material", "Paint", "", model, values, ShadingModel="phong")
        for slot, path in (maps or {}).items():
            self.add("Texture", path, "", material, placement, slot, RelativeFilename=path)
        return material

    def skin(self, geometry, bones, **members):
        """`bones` has each bone's weight for each point that it moves. They were bound at the origin."""
        skin = self.add("Deformer", "", "Skin", geometry, **members)
        for bone, weights in bones.items():
            arrays = {"Indexes": list(weights), "Weights": list(map(float, weights.values()))}
            self.link(bone, self.add("Deformer", "", "Cluster", skin, Transform=np.eye(4).ravel(), **arrays))

    def channel(self, geometry, name, peaks):
        """`peaks` has the offset of point 2 at each percentage."""
        deformer = self.add("Deformer", "", "BlendShape", geometry)
        channel = self.add("Deformer", name, "BlendShapeChannel", deformer, FullWeights=list(map(float, peaks)))
        for peak, offset in peaks.items():
            self.add("Geometry", f"{name}{peak}", "Shape", channel, Indexes=[2], Vertices=list(map(float, offset)))
        return channel

    def take(self, start=0, stop=1, name="Take"):
        return self.add("AnimationStack", name, "", 0, {"LocalStart": start * SECOND, "LocalStop": stop * SECOND})

    def layer(self, take, **values):
        return self.add("AnimationLayer", "", "", take, values)

    def curve(self, layer, target, name, keys, flags=LINEAR, data=(0, 0, 0, 0), axis="X", after=None):
        node = self.add("AnimationCurveNode", "", "", layer)
        self.link(node, target, name)
        members = {"KeyTime": [round(time * SECOND) for time in keys], "KeyValueFloat": np.float32(list(keys.values()))}
        members |= {"KeyAttrFlags": [flags], "KeyAttrDataFloat": np.float32(data), "KeyAttrRefCount": [len(keys)]}
        members |= {"Post-Extrapolation": after} if after else {}
        self.add("AnimationCurve", "", "", node, None, f"d|{axis}", **members)

    def records(self, version):
        return [
            *fields({"FBXHeaderExtension": {"FBXVersion": version, "Creator": self.creator}}),
            record("GlobalSettings", children=[properties(self.settings)]),
            record("Objects", children=self.objects),
            record("Connections", children=self.links),
        ]

    def text(self, version=7400):
        return ("; FBX project file\n" + "".join(as_text(*row) for row in self.records(version))).encode()

    def binary(self, version=7400):
        data = b"Kaydara FBX Binary  \0\x1a\0" + struct.pack("<I", version)
        for row in self.records(version):
            data += as_binary(len(data), *row)
        return data + bytes(13)


def layer(name, values):
    """A layer with a value for each corner."""
    return {
        "MappingInformationType": "ByPolygonVertex",
        "ReferenceInformationType": "Direct",
        name: list(map(float, values)),
    }


class Posed(Gltf):
    def keys(self, sampler):
        times = self.accessor(sampler["input"]).ravel()
        return times, self.accessor(sampler["output"]).reshape(len(times), -1).astype(float)

    def sample(self, sampler, path, time):
        times, values = self.keys(sampler)
        at = np.searchsorted(times, time + 1e-6) - 1
        if at == len(times) - 1 or sampler.get("interpolation") == "STEP":
            return values[at]
        share, first, second = (time - times[at]) / (times[at + 1] - times[at]), values[at], values[at + 1]
        if path != "rotation":
            return first + share * (second - first)
        angle = max(np.arccos(min(1, first @ second)), 1e-6)
        return (np.sin((1 - share) * angle) * first + np.sin(share * angle) * second) / np.sin(angle)

    def points(self, time=None, take=0):
        """Where each vertex is, in sorted rows: at rest, or at a time in an animation."""
        nodes = [dict(node) for node in self.json["nodes"]]
        animation = {"channels": []} if time is None else self.json["animations"][take]
        for channel in animation["channels"]:
            node, path = channel["target"]["node"], channel["target"]["path"]
            nodes[node][path] = self.sample(animation["samplers"][channel["sampler"]], path, time)
        parents = {child: index for index, node in enumerate(nodes) for child in node.get("children", [])}

        def world(index):
            return (world(parents[index]) if index in parents else np.eye(4)) @ matrix_of(nodes[index])

        rows = []
        for index, node in enumerate(nodes):
            mesh = self.json["meshes"][node["mesh"]] if "mesh" in node else {"primitives": []}
            for primitive in mesh["primitives"]:
                values = {name: self.accessor(accessor) for name, accessor in primitive["attributes"].items()}
                points = values["POSITION"].astype(float)
                weights = node.get("weights", mesh.get("weights", []))
                for weight, target in zip(weights, primitive.get("targets", []), strict=True):
                    points += weight * self.accessor(target["POSITION"])
                matrices = np.tile(world(index), (len(points), 1, 1))
                if "skin" in node:
                    skin = self.json["skins"][node["skin"]]
                    binds = self.accessor(skin["inverseBindMatrices"]).reshape(-1, 4, 4).transpose(0, 2, 1)
                    joints = np.array([world(joint) for joint in skin["joints"]]) @ binds
                    matrices = np.einsum("nk,nkij->nij", values["WEIGHTS_0"], joints[values["JOINTS_0"]])
                rows += (np.einsum("nij,nj->ni", matrices[:, :3, :3], points) + matrices[:, :3, 3]).round(3).tolist()
        return sorted(rows)
