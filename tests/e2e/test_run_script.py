"""./run, in a copy of the checkout whose installer, build tools and program are stand-ins."""

import hashlib
import shutil
import subprocess

import pytest
from conftest import CHECKOUT

# Makes an environment whose ninja "builds" a tickwork that prints its arguments.
INSTALLER = r"""#!/bin/bash
while [ "$1" != --prefix ]; do shift; done
echo "$0" >>"$(dirname "$2")/installs"
mkdir -p "$2/bin"
echo '#!/bin/bash' >"$2/bin/cmake"
cat >"$2/bin/ninja" <<'END'
#!/bin/bash
mkdir -p "$2/bin"
printf '#!/bin/bash\nprintf "[%%s]" "$@"\n' >"$2/bin/tickwork"
chmod +x "$2/bin/tickwork"
echo "[1/1] Linking"
END
chmod +x "$2"/bin/*
"""

TOOLS = "bash cat chmod curl dirname flock mkdir mv nproc readlink rm sed sha256sum uname"


class Clone:
    def __init__(self, folder):
        self.root = folder / "a clone"
        (self.root / "third_party").mkdir(parents=True)
        shutil.copy(CHECKOUT / "run", self.root)
        shutil.copy(CHECKOUT / "third_party/environment.yml", self.root / "third_party")
        self.path = folder / "bin"
        self.path.mkdir()
        for tool in TOOLS.split():
            if not shutil.which(tool):
                pytest.skip(f"{tool} is not installed")
            (self.path / tool).symlink_to(shutil.which(tool))
        self.release = folder / "micromamba-linux-64"
        self.release.write_text(INSTALLER)
        self.checksum = folder / "micromamba-linux-64.sha256"
        self.checksum.write_text(hashlib.sha256(INSTALLER.encode()).hexdigest() + "\n")

    def run(self, *args, **env):
        env |= {"PATH": str(self.path), "TICKWORK_MICROMAMBA_URL": self.release.as_uri()}
        return subprocess.run([self.root / "run", *args], env=env, capture_output=True, text=True, timeout=60)

    def installs(self):
        return (self.root / "installs").read_text().splitlines()


@pytest.fixture
def clone(tmp_path):
    return Clone(tmp_path)


def test_downloads_micromamba_once_and_passes_arguments_as_they_are(clone):
    assert clone.run("list", "a b", "*").stdout == "[list][a b][*]"
    assert clone.run("list").stdout == "[list]"
    assert clone.installs() == [str(clone.root / ".micromamba/micromamba")]


def test_refuses_a_download_with_the_wrong_checksum(clone):
    clone.checksum.write_text("0" * 64)
    result = clone.run("list")
    assert result.returncode == 1
    assert "does not match its published checksum" in result.stderr
    assert not list(clone.root.glob(".micromamba/micromamba*"))


@pytest.mark.parametrize("name", ["micromamba", "mamba", "conda"])
def test_uses_an_installer_from_the_path(clone, name):
    shutil.copy(clone.release, clone.path / name)
    (clone.path / name).chmod(0o755)
    assert clone.run("list").returncode == 0
    assert clone.installs() == [str(clone.path / name)]


def test_installs_again_after_a_change_or_a_move(clone):
    clone.run("list")
    with (clone.root / "third_party/environment.yml").open("a") as file:
        file.write("  - another\n")
    clone.run("list")
    clone.root = clone.root.rename(clone.root.with_name("moved"))
    clone.run("list")
    assert len(clone.installs()) == 3


def test_without_a_display_it_says_so_and_runs_the_demo(clone):
    result = clone.run()
    assert result.stdout == "[demo]"
    assert "no display" in result.stderr
    assert clone.run(DISPLAY=":9").stdout == "[]"
