"""Kills, full disks and missing permissions lose nothing. TICKWORK_KILL_ROUNDS asks for more rounds than a few."""

import ctypes
import os
import random
import resource
import shutil
import signal
import subprocess
import tempfile
import time

import pytest
from PIL import Image

CONVERT = ("convert-images", "in", "out")


def write_images(folder, seed):
    """Mostly tiny images, so that a kill often falls in the bookkeeping, and a few that take several writes."""
    generator = random.Random(seed)
    for index in range(60):
        side = 400 if index % 20 == 7 else 8
        path = folder / str(index % 3) / f"{index}.bmp"
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.frombytes("RGB", (side, side), generator.randbytes(side * side * 3)).save(path)


def outputs(project):
    files = (path for path in (project / "out").rglob("*") if path.is_file() and ".tickwork" not in path.parts)
    return {path.relative_to(project): path.read_bytes() for path in files}


def litter(project):
    return {path.name for path in (project / "out/.tickwork").iterdir()} - {"records.db"}


@pytest.fixture
def project(tickwork, tmp_path):
    """Is built, and then all its inputs changed."""
    write_images(tmp_path / "in", seed=1)
    tickwork.run(*CONVERT, cwd=tmp_path)
    write_images(tmp_path / "in", seed=2)
    return tmp_path


def test_a_kill_at_any_moment_ends_like_a_clean_run(tickwork, tmp_path):
    clean = []
    for version in range(3):
        write_images(tmp_path / f"clean{version}/in", version)
        started = time.monotonic()
        tickwork.run(*CONVERT, "--jobs", version + 1, cwd=tmp_path / f"clean{version}")
        duration = time.monotonic() - started
        clean.append(outputs(tmp_path / f"clean{version}"))

    def check_out(version):
        shutil.copytree(tmp_path / f"clean{version}/in", tmp_path / "in", dirs_exist_ok=True)

    generator = random.Random(4)
    rounds = int(os.environ.get("TICKWORK_KILL_ROUNDS", "6"))
    stopped = version = 0
    while stopped < rounds:
        if generator.random() < 0.3:
            shutil.rmtree(tmp_path / "out", ignore_errors=True)
        version = (version + 1) % 3
        check_out(version)
        stop = generator.choice([signal.SIGKILL, signal.SIGINT])
        with tickwork.start(*CONVERT, cwd=tmp_path, stdout=subprocess.DEVNULL) as process:
            time.sleep(generator.uniform(0, duration))
            process.send_signal(stop)
        assert process.returncode in (0, 130, -stop)
        stopped += process.returncode != 0
        for name, content in outputs(tmp_path).items():
            assert any(content == whole[name] for whole in clean), f"{name} is partial"

        # With other inputs, no output can be adopted: the records must know each one.
        if generator.random() < 0.5:
            version = (version + 1) % 3
            check_out(version)
        tickwork.run(*CONVERT, cwd=tmp_path)
        assert outputs(tmp_path) == clean[version]
        assert not litter(tmp_path)


def test_a_write_that_fails_halfway_keeps_the_previous_output(tickwork, project):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (450_000, 450_000))

    before = outputs(project)
    items = tickwork.items(*CONVERT, cwd=project, preexec_fn=limit_file_size, status=1)
    assert items["1/7.bmp"]["message"].endswith("out/1/7.png: can't be written: File too large")
    after = outputs(project)
    assert all(after[name] == content for name, content in before.items() if len(content) > 450_000)
    tickwork.run(*CONVERT, cwd=project)
    assert not litter(project)


@pytest.mark.parametrize("spare", [0, 60_000, 400_000])
def test_a_full_disk_is_a_clear_error_and_loses_nothing(tickwork, project, spare):
    # The small disk is a tmpfs in a mount namespace that ends with the script.
    script = f"""
        mount -t tmpfs -o size=6m tmpfs disk || exit 77
        cp -r out disk/out
        head -c {spare} /dev/zero > disk/spare
        cat /dev/zero > disk/filler 2> /dev/null
        rm disk/spare
        "$0" convert-images in disk/out 2> errors; echo $? > status
        mkdir full; cp -r disk/out full/out
        rm disk/filler
        "$0" convert-images in disk/out && mkdir freed && cp -r disk/out freed/out
    """
    (project / "disk").mkdir()
    namespace = ["unshare", "--mount", *([] if os.geteuid() == 0 else ["--map-root-user"])]
    if subprocess.run([*namespace, "true"], capture_output=True).returncode != 0:
        pytest.skip("this user may not make a mount namespace")
    status = subprocess.run([*namespace, "sh", "-c", script, tickwork.binary], cwd=project).returncode
    if status == 77:
        pytest.skip("this user may not mount a tmpfs")
    assert status == 0
    assert (project / "status").read_text() == "1\n"
    errors = (project / "errors").read_text().splitlines()
    assert errors
    assert all(line.endswith("can't be written: No space left on device") for line in errors)

    old = outputs(project)
    tickwork.run(*CONVERT, cwd=project)
    new = outputs(project)
    assert all(outputs(project / "full")[name] in (old[name], new[name]) for name in old)
    assert outputs(project / "freed") == new
    assert not litter(project / "freed")


def test_a_folder_of_the_output_may_be_on_another_disk(tickwork, project):
    if not os.access("/dev/shm", os.W_OK) or os.stat("/dev/shm").st_dev == project.stat().st_dev:
        pytest.skip("there is no second file system")
    with tempfile.TemporaryDirectory(dir="/dev/shm") as elsewhere:
        shutil.rmtree(project / "out/1")
        (project / "out/1").symlink_to(elsewhere)
        tickwork.run(*CONVERT, cwd=project)
        assert len(os.listdir(elsewhere)) == 20
        assert "60 fresh" in tickwork.run(*CONVERT, cwd=project).stdout


def obey_permissions():
    """Has root give up CAP_DAC_OVERRIDE and CAP_DAC_READ_SEARCH, through PR_CAPBSET_DROP. Other users lack them."""
    for capability in (1, 2):
        ctypes.CDLL(None).prctl(24, capability, 0, 0, 0)


@pytest.mark.parametrize("locked", ["**/", "[0-9]"])
def test_a_read_only_output_is_a_clear_error_and_loses_nothing(tickwork, project, locked):
    before = outputs(project)
    folders = list((project / "out").glob(locked))
    for folder in folders:
        folder.chmod(0o555)
    errors = tickwork.run(*CONVERT, cwd=project, preexec_fn=obey_permissions, status=1).stderr
    assert "can't be written: Permission denied" in errors
    assert outputs(project) == before
    for folder in folders:
        folder.chmod(0o755)
    assert {item["status"] for item in tickwork.items(*CONVERT, cwd=project).values()} == {"done"}


def test_unreadable_inputs_fail_alone_and_are_never_pruned(tickwork, project):
    (project / "in/0").chmod(0)
    (project / "in/1/1.bmp").chmod(0)
    items = tickwork.items(*CONVERT, "--prune", cwd=project, preexec_fn=obey_permissions, status=1)
    (project / "in/0").chmod(0o755)
    failures = {name: item["message"] for name, item in items.items() if item["status"] == "failed"}
    assert failures == {"0": "Permission denied", "1/1.bmp": "Permission denied"}
    assert len(outputs(project)) == 60
