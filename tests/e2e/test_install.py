"""An installed Tickwork, moved to another folder, as its users and outside tool authors meet it."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import CHECKOUT, Tickwork
from PIL import Image
from sound_files import tone, wav
from window import open_window

TOOLS = Path(sys.executable).parent
PYTHON = "lib/tickwork/python/bin/python3"

INVERT = """
import sys

import numpy
from PIL import Image

import tickwork as tw


@tw.tool("Invert", takes=[".png"], makes=".png")
def invert(item: tw.Item) -> None:
    print(sys.executable, numpy.__file__, Image.__file__, tw.__file__, sep="|", file=open("ran", "w"))
    Image.fromarray(255 - numpy.asarray(Image.open(item.input))).save(item.output)
"""

USE_THE_LIBRARIES = """
import ctypes, importlib, importlib.metadata, io, multiprocessing, pathlib, sqlite3, ssl, subprocess, sys, uuid
import numpy
from numpy import *
from PIL import Image, ImageDraw, ImageFont

for module in pathlib.Path(sys.prefix).glob("lib/*/lib-dynload/*.so"):
    importlib.import_module(module.name.split(".")[0])
for kind in "PNG", "JPEG", "WEBP", "TIFF", "ICO":
    file = io.BytesIO()
    Image.new("RGB", (16, 16), "white").save(file, kind)
    assert Image.open(file).getpixel((8, 8)) == (255, 255, 255), kind
page = Image.new("L", (64, 32))
ImageDraw.Draw(page).text((0, 0), "Tick", 255, ImageFont.load_default(24))
assert page.getbbox()[3] > 16
assert numpy.allclose(numpy.linalg.solve([[2, 1], [1, 3]], [4, 7]), [1, 2])
assert importlib.metadata.version("numpy") == numpy.__version__
assert importlib.metadata.version("pillow") == Image.__version__
assert ssl.create_default_context().check_hostname
assert ssl.get_default_verify_paths().openssl_capath == "/etc/ssl/certs"
assert sqlite3.connect(":memory:").execute("select 6 * 7").fetchone() == (42,)
assert [uuid.uuid1().version, uuid.uuid4().version] == [1, 4]
assert ctypes.CDLL(None).strlen(b"four") == 4
child = subprocess.check_output([sys.executable, "-IBc", "import sys; print(sys.prefix)"], text=True)
assert child.strip() == sys.prefix
for method in "fork", "spawn":
    with multiprocessing.get_context(method).Pool(1) as pool:
        assert pool.map(len, ["a", "bc"]) == [1, 2]
"""


def output_of(*command):
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    output_of(TOOLS / "cmake", "--install", Tickwork(folder).binary.parents[1], "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved here")


def configure(source, build, *options):
    compiler = f"-DCMAKE_CXX_COMPILER={TOOLS}/x86_64-conda-linux-gnu-g++"
    ninja = f"-DCMAKE_MAKE_PROGRAM={TOOLS}/ninja"
    output_of(TOOLS / "cmake", "-S", source, "-B", build, "-G", "Ninja", ninja, compiler, *options)


def build_example(name, prefix, build):
    warnings = "-DCMAKE_CXX_FLAGS=-Wall -Werror"
    configure(CHECKOUT / "tests/examples" / name, build, f"-Dtickwork_ROOT={prefix}", warnings)
    output_of(TOOLS / "cmake", "--build", build)
    return build / name


def test_loads_nothing_but_its_own_libraries_and_the_c_library(prefix):
    modules = list((prefix / "lib/tickwork/python").glob("lib/python3*/**/*.so"))
    assert {"_ssl", "_imaging", "_umath_linalg"} <= {module.name.split(".")[0] for module in modules}
    listing = output_of("ldd", *(prefix / "bin").iterdir(), prefix / PYTHON, *modules)
    assert "not found" not in listing
    loaded = [Path(path).resolve() for path in re.findall(r"=> (.*) \(", listing)]
    outside = {path.name.split(".")[0] for path in loaded if not path.is_relative_to(prefix)}
    assert "libc" in outside
    assert outside <= {"libc", "libm", "libmvec", "libdl", "librt", "libpthread", "libutil", "libresolv"}


def test_no_file_leads_back_to_the_environment(prefix):
    paths = list(prefix.rglob("*"))
    assert all(path.resolve(strict=True).is_relative_to(prefix) for path in paths)
    environment = os.fsencode(TOOLS.parent)
    assert not [path for path in paths if path.is_file() and environment in path.read_bytes()]


def test_has_one_copy_of_each_library_and_only_the_python_that_scripts_need(prefix):
    libraries = [path for path in (prefix / "lib/tickwork").rglob("lib*.so*") if not path.is_symlink()]
    assert len({hash(path.read_bytes()) for path in libraries}) == len(libraries)
    for unwanted in "*readline*.so*", "tkinter", "idlelib", "ensurepip", "tests", "pip", "pytest", "*.a", "*.h":
        assert not list((prefix / "lib/tickwork/python").rglob(unwanted))


def test_runs_a_script_with_pillow_and_numpy_on_its_own_python(prefix, tickwork, tmp_path):
    tickwork.binary = prefix / "bin/tickwork"
    (tmp_path / "editor-scripts").mkdir()
    (tmp_path / "editor-scripts/invert.py").write_text(INVERT)
    (tmp_path / "in").mkdir()
    Image.new("RGB", (2, 2), (0, 55, 255)).save(tmp_path / "in/a.png")
    tickwork.run("script", "invert", "in", "out", cwd=tmp_path)
    assert Image.open(tmp_path / "out/a.png").getpixel((1, 1)) == (255, 200, 0)
    interpreter, *modules = map(Path, (tmp_path / "ran").read_text().strip().split("|"))
    assert interpreter == prefix / PYTHON
    assert [module.is_relative_to(prefix) for module in modules] == [True, True, True]


def test_lists_the_standard_scripts_and_has_their_templates(prefix, tickwork, tmp_path):
    tickwork.binary = prefix / "bin/tickwork"
    assert "endless-loop" in tickwork.run("script", cwd=tmp_path).stdout
    for source, copy in ("app/scripts", "scripts"), ("core/script/python", "python"):
        output_of("diff", "-r", "-x", "__pycache__", CHECKOUT / source, prefix / "share/tickwork" / copy)


def test_its_python_has_working_libraries(prefix):
    output_of(prefix / PYTHON, "-I", "-B", "-c", USE_THE_LIBRARIES)


def test_a_copy_with_new_times_starts_without_compiling(prefix):
    for source in prefix.rglob("*.py"):
        os.utime(source, (1e9, 1e9))
    imports = "import sys; sys.path += sys.argv[1:]; import tickwork._server, numpy, PIL.Image; PIL.Image.init()"
    command = [prefix / PYTHON, "-I", "-B", "-v", "-c", imports, prefix / "share/tickwork/python"]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = re.findall(r"^# code object from '?(.*?)'?$", log, re.MULTILINE)
    assert len(loaded) > 100
    assert [file for file in loaded if not file.endswith(".pyc")] == []


def test_has_its_licences_and_no_gl_driver(prefix):
    licences = prefix / "share/doc/tickwork/licences"
    packages = re.findall(r"^\| ([a-z][^ ]*) \|", (licences / "README.md").read_text(), re.MULTILINE)
    assert {"imgui", "font-inter", "libsndfile", "assimp", "python", "pillow", "numpy", "openssl"} <= set(packages)
    credited_in_the_index = {"libfreetype6", "libsqlite"}
    assert {name for name in packages if not any((licences / name).glob("*"))} <= credited_in_the_index
    assert not [path for path in (prefix / "lib/tickwork").iterdir() if re.search("mesa|_dri|gallium", path.name)]
    assert "Exec=tickwork" in (prefix / "share/applications/tickwork.desktop").read_text()


def test_builds_the_sample_project_and_opens_it(prefix, tickwork, tmp_path, display):
    tickwork.binary = prefix / "bin/tickwork"
    tickwork.run("demo", tmp_path / "sample")
    assert list((tmp_path / "sample").rglob("*.glb"))
    with open_window(tickwork, display, tmp_path / "sample") as window:
        window.until_shown("textures")


def test_plays_sound_through_its_own_sdl_and_leaves_libpulse_to_the_system(prefix, tickwork, tmp_path, display):
    assert list((prefix / "share/doc/tickwork/licences/sdl3").iterdir()) and not list(prefix.rglob("libpulse*"))
    tickwork.binary = prefix / "bin/tickwork"
    played = tickwork.home / "played"
    tickwork.env |= {"SDL_AUDIO_DRIVER": "disk", "SDL_AUDIO_DISK_OUTPUT_FILE": str(played)}
    (tmp_path / "a.wav").write_bytes(wav(tone()))
    with open_window(tickwork, display, tmp_path) as window:
        window.click("Assets/a.wav")
        window.click("Preview/Play")
        window.until(lambda: played.exists() and any(played.read_bytes()))
        assert f"{prefix}/lib/tickwork/libSDL3" in Path(f"/proc/{window.process.pid}/maps").read_text()


def test_an_outside_tool_gains_the_subcommand_the_cache_and_recipes(prefix, tickwork, tmp_path):
    tickwork.binary = build_example("shout", prefix, tmp_path / "build")
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.txt").write_text("hello")
    assert tickwork.items("shout", tmp_path / "in", tmp_path / "out", "--marks", "2")["a.txt"]["status"] == "done"
    assert (tmp_path / "out/a.txt").read_text() == "HELLO!!"
    recipe = tmp_path / "tickwork.toml"
    recipe.write_text('format = 1\n[[step]]\ntool = "shout"\ninput = "in"\noutput = "out"\nmarks = 2\n')
    assert tickwork.items("build", recipe)["a.txt"]["status"] == "fresh"
    with tickwork.binary.open("ab") as program:
        program.write(b"other code")
    assert tickwork.items("build", recipe)["a.txt"]["reason"] == "the tool changed"
    assert "from 0 to 9" in tickwork.run("shout", tmp_path / "in", tmp_path / "out", "--marks", "10", status=2).stderr


def test_an_outside_tool_gains_the_menu_and_form_and_keeps_its_panel_and_update(prefix, tickwork, tmp_path, display):
    tickwork.binary = build_example("glossary", prefix, tmp_path / "build")
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.txt").write_text(" ".join(f"word{number}" for number in range(1000)))
    assert tickwork.items("collect-words", tmp_path / "in")["a.txt"]["words"] == 1000
    with open_window(tickwork, display, tmp_path / "in") as window:
        window.menu("Tools", "Text", "Collect words…")
        window.fill("Form/input", tmp_path / "in")
        window.click("Form/Run")
        window.click("Tabs/Glossary")
        window.click("Tabs/Console")
        window.until_shown("The glossary has grown to 1000 words")


def test_an_outside_host_gains_the_built_in_tools_with_their_importer(prefix, tickwork, tmp_path):
    tickwork.binary = build_example("retarget", prefix, tmp_path / "build")
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    assert tickwork.items("optimize-models", tmp_path / "in", tmp_path / "out")["a.obj"]["status"] == "done"


def test_every_library_links_into_a_shared_library(prefix, tmp_path):
    archives = sorted((prefix / "lib").glob("libtickwork_*.a"))
    assert prefix / "lib/libtickwork_coro.a" in archives
    whole = ["-Wl,--whole-archive", *archives, "-Wl,--no-whole-archive"]
    output_of(TOOLS / "x86_64-conda-linux-gnu-g++", "-shared", "-Wl,-z,text", *whole, "-o", tmp_path / "plugin.so")


def test_fetch_content_gives_the_host_target(tmp_path):
    if not (CHECKOUT / ".git").exists():
        pytest.skip("this is not a git checkout")
    commit = output_of("git", "-C", CHECKOUT, "rev-parse", "HEAD").strip()
    project = (CHECKOUT / "tests/examples/shout/CMakeLists.txt").read_text()
    fetch = f"""include(FetchContent)
FetchContent_Declare(tickwork GIT_REPOSITORY "{CHECKOUT}" GIT_TAG {commit})
FetchContent_MakeAvailable(tickwork)"""
    (tmp_path / "CMakeLists.txt").write_text(project.replace("find_package(tickwork REQUIRED)", fetch))
    (tmp_path / "main.cpp").write_text((CHECKOUT / "tests/examples/shout/main.cpp").read_text())
    configure(tmp_path, tmp_path / "build", f"-DCMAKE_PREFIX_PATH={TOOLS.parent}", "-DCMAKE_CXX_SCAN_FOR_MODULES=OFF")
    # Building all of Tickwork again would double the length of the tests, so only the outsider's file is compiled.
    command = output_of(
        TOOLS / "ninja", "-C", tmp_path / "build", "-t", "commands", "-s", "CMakeFiles/shout.dir/main.cpp.o"
    )
    (tmp_path / "build/CMakeFiles/shout.dir").mkdir(exist_ok=True)
    subprocess.run(command, shell=True, cwd=tmp_path / "build", check=True)
