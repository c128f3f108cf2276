"""An installed Tickwork, moved to another folder, as its users and outside tool authors meet it."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import CHECKOUT, Tickwork
from window import open_window

TOOLS = Path(sys.executable).parent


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
    for program in (prefix / "bin").iterdir():
        loaded = [Path(path).resolve() for path in re.findall(r"=> (.*) \(", output_of("ldd", program))]
        outside = {path.name.split(".")[0] for path in loaded if not path.is_relative_to(prefix)}
        assert "libc" in outside
        assert outside <= {"libc", "libm", "libmvec", "libdl", "librt", "libpthread", "libutil", "libresolv"}


def test_has_its_licences_and_no_gl_driver(prefix):
    licences = prefix / "share/doc/tickwork/licences"
    packages = re.findall(r"^\| ([a-z][^ ]*) \|", (licences / "README.md").read_text(), re.MULTILINE)
    assert {"imgui", "font-inter", "libsndfile", "assimp"} <= set(packages)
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
    configure(tmp_path, tmp_path / "build", f"-DCMAKE_PREFIX_PATH={TOOLS.parent}")
    # Building all of Tickwork again would double the length of the tests, so only the outsider's file is compiled.
    output_of(TOOLS / "ninja", "-C", tmp_path / "build", "CMakeFiles/shout.dir/main.cpp.o")
