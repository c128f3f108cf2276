"""Makes and reads models for tests, without the program's help."""

import base64
import io
import json
import struct
from collections import Counter
from urllib.parse import unquote

import numpy as np
from PIL import Image

COMPONENTS = {5120: "i1", 5121: "u1", 5122: "i2", 5123: "u2", 5125: "u4", 5126: "f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}

OBJ = """mtllib crate.mtl
o Crate
v 0 0 0
v 1 0 0
v 1 1 0
v 0 1 0
vt 0 0
vt 1 0
vt 1 1
vt 0 1
usemtl Wood
f 1/1 2/2 3/3 4/4
"""

FBX = """; FBX 7.4.0 project file
FBXHeaderExtension:  {
    FBXVersion: 7400
}
GlobalSettings:  {
    Properties70:  {
        P: "UnitScaleFactor", "double", "Number", "",1
    }
}
Objects:  {
    Geometry: 1, "Geometry::Crate", "Mesh" {
        Vertices: *12 {
            a: 0,0,0,200,0,0,200,100,0,0,100,0
        }
        PolygonVertexIndex: *4 {
            a: 0,1,2,-4
        }
        LayerElementUV: 0 {
            MappingInformationType: "ByPolygonVertex"
            ReferenceInformationType: "Direct"
            UV: *8 {
                a: 0,0,1,0,1,1,0,1
            }
        }
        LayerElementMaterial: 0 {
            MappingInformationType: "AllSame"
            ReferenceInformationType: "IndexToDirect"
            Materials: *1 {
                a: 0
            }
        }
        Layer: 0 {
            LayerElement:  {
                Type: "LayerElementUV"
                TypedIndex: 0
            }
            LayerElement:  {
                Type: "LayerElementMaterial"
                TypedIndex: 0
            }
        }
    }
    Model: 2, "Model::Crate", "Mesh" {
        Version: 232
    }
    Material: 3, "Material::Wood", "" {
        ShadingModel: "phong"
    }
    Texture: 4, "Texture::wood", "" {
        FileName: "PATH"
        RelativeFilename: "PATH"
    }
    Video: 5, "Video::wood", "Clip" {
        Type: "Clip"
        RelativeFilename: "PATH"
        CONTENT
    }
}
Connections:  {
    C: "OO",2,0
    C: "OO",1,2
    C: "OO",3,2
    C: "OP",4,3, "DiffuseColor"
    C: "OO",5,4
}
"""


SKIN = """
    Model: 6, "Model::Bone", "LimbNode" {
        Version: 232
    }
    Deformer: 7, "Deformer::Skin", "Skin" {
        Version: 101
    }
    Deformer: 8, "SubDeformer::Bone", "Cluster" {
        Indexes: *2 {
            a: 0,1
        }
        Weights: *2 {
            a: 0.5,2
        }
        Transform: *16 {
            a: 1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1
        }
        TransformLink: *16 {
            a: 1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1
        }
    }
}
Connections:  {
    C: "OO",6,0
    C: "OO",7,1
    C: "OO",8,7
    C: "OO",6,8
"""


def with_skin(model):
    """Binds two of the rectangle's four corners to a bone, with weights that don't add up to 1."""
    return model.replace(b"\n}\nConnections:  {\n", SKIN.encode())


def fbx(texture_path, embedded=b""):
    """A textured rectangle of 200 by 100 centimetres."""
    content = f'Content: , "{base64.b64encode(embedded).decode()}"' if embedded else ""
    return FBX.replace("PATH", texture_path).replace("CONTENT", content).encode()


def picture(color=(200, 120, 40), kind="PNG", size=(4, 4)):
    stream = io.BytesIO()
    Image.new("RGB", size, color).save(stream, kind)
    return stream.getvalue()


def grid(side, height=lambda x, y: 0 * x):
    """The corners of the triangles of a unit square of side² cells, in a shuffled order."""
    x, y = (axis.ravel() / side for axis in np.mgrid[: side + 1, : side + 1])
    cells = (np.arange(side)[:, None] * (side + 1) + np.arange(side)).ravel()
    triangles = (cells[:, None, None] + np.array([[0, side + 1, 1], [1, side + 1, side + 2]])).reshape(-1, 3)
    np.random.default_rng(1).shuffle(triangles)
    return np.stack([x, y, height(x, y)], axis=1).astype("f4")[triangles.ravel()]


class Builder:
    """Builds a glTF document whose data is in one buffer."""

    def __init__(self):
        self.json = {"asset": {"version": "2.0"}}
        self.data = b""

    def add(self, kind, **members):
        self.json.setdefault(kind, []).append(members)
        return len(self.json[kind]) - 1

    def view(self, data, **members):
        index = self.add("bufferViews", buffer=0, byteOffset=len(self.data), byteLength=len(data), **members)
        self.data += data + b"\0" * (-len(data) % 4)
        return index

    def accessor(self, values, **members):
        values = values.reshape(len(values), -1)
        component = next(code for code, name in COMPONENTS.items() if values.dtype == name)
        shape = next(name for name, width in WIDTHS.items() if width == values.shape[1])
        members = {"min": values.min(axis=0).tolist(), "max": values.max(axis=0).tolist()} | members
        if "bufferView" not in members and "sparse" not in members:
            members["bufferView"] = self.view(values.tobytes())
        return self.add("accessors", componentType=component, type=shape, count=len(values), **members)

    def mesh(self, positions, **members):
        attributes = {"POSITION": self.accessor(positions), "TEXCOORD_0": self.accessor(positions[:, :2].copy())}
        primitive = {"attributes": attributes} | members
        self.add("nodes", mesh=self.add("meshes", primitives=[primitive]))
        return primitive

    def material(self, uri):
        texture = self.add("textures", source=self.add("images", uri=uri))
        return self.add("materials", pbrMetallicRoughness={"baseColorTexture": {"index": texture}})

    def save(self, file, buffer_uri=None):
        """Returns the file. Its data is inside it, unless it has a URI, which the caller must fill."""
        uri = buffer_uri or "data:application/octet-stream;base64," + base64.b64encode(self.data).decode()
        buffers = [{"uri": uri, "byteLength": len(self.data)}, *self.json.get("buffers", [])]
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(self.json | {"buffers": buffers}, indent=1, ensure_ascii=False))
        return file


def textured(file, uri, buffer_uri=None):
    """Saves a square with one texture, and returns its buffer's data."""
    model = Builder()
    model.mesh(grid(1), material=model.material(uri))
    model.save(file, buffer_uri)
    return model.data


def is_triangles(primitive):
    return primitive.get("mode", 4) == 4


def matrix_of(node):
    *axis, w = node.get("rotation", [0, 0, 0, 1])
    cross, matrix = np.cross(np.eye(3), axis), np.eye(4)
    matrix[:3, :3] = (np.eye(3) + 2 * w * cross + 2 * cross @ cross) * node.get("scale", [1, 1, 1])
    matrix[:3, 3] = node.get("translation", [0, 0, 0])
    return matrix


class Gltf:
    def __init__(self, file):
        self.file, content, self.chunk = file, file.read_bytes(), b""
        if content.startswith(b"glTF"):
            size = struct.unpack_from("<I", content, 12)[0]
            content, self.chunk = content[20 : 20 + size], content[28 + size :]
        self.json = json.loads(content)
        self.buffers = [self.load(buffer.get("uri")) for buffer in self.json.get("buffers", [])]
        self.primitives = [primitive for mesh in self.json.get("meshes", []) for primitive in mesh["primitives"]]

    def material(self):
        """That of the first primitive."""
        return self.json["materials"][self.primitives[0]["material"]]

    def load(self, uri):
        if uri is None:
            return self.chunk
        if uri.startswith("data:"):
            return base64.b64decode(uri.partition(",")[2])
        return (self.file.parent / unquote(uri)).read_bytes()

    def range(self, place):
        return self.buffers[place["buffer"]][place.get("byteOffset", 0) :][: place["byteLength"]]

    def view(self, index):
        return self.range(self.json["bufferViews"][index])

    def images(self):
        images = self.json.get("images", [])
        return [self.load(image["uri"]) if "uri" in image else self.view(image["bufferView"]) for image in images]

    def read(self, place, component, count, width):
        kind = np.dtype(COMPONENTS[component])
        if "bufferView" not in place:
            return np.zeros((count, width), kind)
        stride = self.json["bufferViews"][place["bufferView"]].get("byteStride", width * kind.itemsize)
        data = self.view(place["bufferView"])
        return np.ndarray((count, width), kind, data, place.get("byteOffset", 0), (stride, kind.itemsize)).copy()

    def accessor(self, index):
        accessor = self.json["accessors"][index]
        component, width = accessor["componentType"], WIDTHS[accessor["type"]]
        values = self.read(accessor, component, accessor["count"], width)
        if sparse := accessor.get("sparse"):
            places = self.read(sparse["indices"], sparse["indices"]["componentType"], sparse["count"], 1)
            values[places.ravel()] = self.read(sparse["values"], component, sparse["count"], width)
        return values

    def indices(self, primitive):
        if "indices" in primitive:
            return self.accessor(primitive["indices"]).ravel()
        return np.arange(len(self.accessor(primitive["attributes"]["POSITION"])))

    def corners(self, primitive):
        return self.accessor(primitive["attributes"]["POSITION"])[self.indices(primitive)]

    def triangles(self, primitive):
        """Each triangle with all that its corners hold, morph targets too, and its winding, but in no order."""
        sets = [primitive["attributes"], *primitive.get("targets", [])]
        columns = [self.accessor(index).view("u1") for names in sets for _, index in sorted(names.items())]
        corners = [row.tobytes() for row in np.hstack(columns)[self.indices(primitive)]]
        triples = zip(corners[::3], corners[1::3], corners[2::3], strict=True)
        return Counter(min((a, b, c), (b, c, a), (c, a, b)) for a, b, c in triples)

    def cache_misses(self):
        """In a first-in-first-out cache of 16 vertices."""
        total = 0
        for primitive in filter(is_triangles, self.primitives):
            entered, misses = {}, 0
            for index in self.indices(primitive).tolist():
                if misses - entered.get(index, -17) > 16:
                    entered[index] = misses
                    misses += 1
            total += misses
        return total

    def meaning(self):
        """All that the file says, with data in place of its layout."""
        document = json.loads(json.dumps(self.json))
        for kind in ("buffers", "bufferViews", "accessors"):
            document.pop(kind, None)
        for image, data in zip(document.get("images", []), self.images(), strict=True):
            image.update(uri=None, bufferView=None, mimeType=None, data=data)
        for primitive in (primitive for mesh in document.get("meshes", []) for primitive in mesh["primitives"]):
            targets = [sorted(target) for target in primitive.get("targets", [])]
            primitive.update(indices=self.triangles(primitive), attributes=sorted(primitive["attributes"]))
            primitive["targets"] = targets
        samplers = [sampler for animation in document.get("animations", []) for sampler in animation["samplers"]]
        for owner in samplers + document.get("skins", []):
            for key in owner.keys() & {"input", "output", "inverseBindMatrices"}:
                owner[key] = self.accessor(owner[key]).tobytes()
        return document

    def placed_corners(self):
        """The corners of all triangles, where the nodes put them."""
        nodes = self.json["nodes"]

        def visit(index, parent):
            node = nodes[index]
            world = parent @ (np.reshape(node["matrix"], (4, 4)).T if "matrix" in node else matrix_of(node))
            primitives = self.json["meshes"][node["mesh"]]["primitives"] if "mesh" in node else []
            for primitive in filter(is_triangles, primitives):
                yield self.corners(primitive) @ world[:3, :3].T + world[:3, 3]
            for child in node.get("children", []):
                yield from visit(child, world)

        return np.vstack([part for root in self.json["scenes"][0]["nodes"] for part in visit(root, np.eye(4))])
