"""Whatever happens to a project, a last `build --prune` leaves what a clean build would.

Each seed plays a random history on a random recipe. TICKWORK_HISTORIES asks for more seeds than a few, and
TICKWORK_FIRST_HISTORY says where they start.
"""

import io
import json
import os
import random
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from PIL import Image

FIRST = int(os.environ.get("TICKWORK_FIRST_HISTORY", "0"))
SEEDS = range(FIRST, FIRST + int(os.environ.get("TICKWORK_HISTORIES", "12")))

ROOTS = ["base", "dlc", "raw"]
FOLDERS = ["", "", "ui", "ui/wip", "fx"]
STEMS = ["rock", "Rock", "sand", "wip_moss", "leaf", "é", "mud", "ice", "oak", "ash"]
# A step may read an output folder that comes earlier in this list than its own, so there is never a circle.
OUTPUTS = ["mid/a", "mid/b", "build", "build/ui", "ship"]
# Writes its input, and for some inputs a second file whose name only the program knows.
SPLIT = 'cp "$0" "$1"; if [ $(($(cksum < "$0" | cut -d" " -f1) % 2)) = 0 ]; then cp "$0" "${1%.*}-side.png"; fi'


def snapshot(project):
    files = (path for path in project.rglob("*") if path.is_file() and ".tickwork" not in path.parts)
    return {str(path.relative_to(project)): path.read_bytes() for path in files}


class History:
    def __init__(self, tickwork, project, seed):
        self.tickwork, self.project, self.random = tickwork, project, random.Random(seed)
        self.own = {}  # The sources and the foreign files, as they must stay.
        self.steps = []
        self.named = 0
        self.told = []
        for root in ROOTS:
            (project / root).mkdir(parents=True)
        for _ in range(8):
            self.add_file()
        for _ in range(3):
            self.add_step()

    def write(self, name, content):
        (self.project / name).parent.mkdir(parents=True, exist_ok=True)
        (self.project / name).write_bytes(content)
        self.own[name] = content

    def picture(self):
        side = self.random.randint(4, 12)
        stream = io.BytesIO()
        Image.frombytes("RGB", (side, side), self.random.randbytes(side * side * 3)).save(stream, "PNG")
        return stream.getvalue()

    def any_folder(self):
        return Path(self.random.choice(ROOTS), self.random.choice(FOLDERS))

    def any_name(self):
        return str(self.any_folder() / (self.random.choice(STEMS) + ".png"))

    def sources(self):
        return sorted(name for name in self.own if name.split("/")[0] in ROOTS)

    def move(self, old, new):
        (self.project / new).parent.mkdir(parents=True, exist_ok=True)
        (self.project / old).rename(self.project / new)
        for name in [name for name in self.own if Path(name).is_relative_to(old)]:
            self.own[str(Path(new, Path(name).relative_to(old)))] = self.own.pop(name)

    def remove(self, name):
        (self.project / name).unlink()
        del self.own[name]

    # What happens to the files.

    def add_file(self):
        self.write(self.any_name(), self.picture())

    def edit_file(self):
        for name in self.random.sample(self.sources(), min(2, len(self.sources()))):
            self.write(name, self.picture())

    def move_file(self):
        for old in self.sources()[:: self.random.randint(3, 9)]:
            root, _, rest = old.partition("/")
            new = self.random.choice([self.any_name(), f"{self.random.choice(ROOTS)}/{rest}"])
            if new != old and old in self.own:
                self.move(old, new)

    def delete_file(self):
        if self.sources():
            self.remove(self.random.choice(self.sources()))

    def move_folder(self):
        old, new = (Path(self.random.choice(ROOTS), self.random.choice(["ui", "fx"])) for _ in range(2))
        if (self.project / old).exists() and not (self.project / new).exists():
            self.move(old, new)

    def delete_folder(self):
        folder = Path(self.random.choice(ROOTS), self.random.choice(["ui", "fx"]))
        shutil.rmtree(self.project / folder, ignore_errors=True)
        self.own = {name: content for name, content in self.own.items() if not Path(name).is_relative_to(folder)}

    def add_foreign_file(self):
        self.named += 1
        self.write(f"{self.random.choice(OUTPUTS)}/theirs{self.named}.png", self.picture())

    def delete_an_output(self):
        if outputs := sorted(set(snapshot(self.project)) - set(self.own)):
            (self.project / self.random.choice(outputs)).unlink()

    # What happens to the recipe.

    def any_step(self):
        choose = self.random.choice
        output = choose(OUTPUTS)
        earlier = OUTPUTS[: OUTPUTS.index(output)]
        made = [step["output"] for step in self.steps if step["output"] in earlier and step["output"] != "build"]
        step = {"input": choose(choose([ROOTS, ROOTS + ["."], made or ROOTS, made or ROOTS])), "output": output}
        if self.steps and self.random.random() < 0.2:
            step = {key: value for key, value in choose(self.steps).items() if key in ("input", "output")}
        step |= choose(
            [
                {"tool": "convert-images", "format": choose(["png", "webp"]), "max-size": choose([6, 9, 64])},
                {"tool": "convert-images", "max-size": choose([6, 9, 64])},
                {"tool": "pack-atlas", "max-size": choose([40, 64, 256]), "padding": 0},
                {"tool": "run-command", "include": "*.png", "command": ["sh", "-c", SPLIT, "{in}", "{out}"]},
            ]
        )
        # An atlas is too large for a small atlas, and the recipe is no picture.
        if step["tool"] == "pack-atlas" and step["input"] not in ROOTS:
            step["max-size"] = 1024 * (OUTPUTS.index(step["output"]) + 1)
        self.named += 1
        return (
            step
            | choose([{}, {}, {"exclude": "wip*"}, {"exclude": "ui"}, {"include": "*[kde].png"}])
            | {"name": f"Step {self.named}"}
        )

    def save_recipe(self):
        tables = ("[[step]]\n" + "".join(f"{k} = {json.dumps(v)}\n" for k, v in step.items()) for step in self.steps)
        self.write("tickwork.toml", ("format = 1\n" + "".join(tables)).encode())

    def add_step(self):
        self.steps.insert(self.random.randint(0, len(self.steps)), self.any_step())
        self.save_recipe()

    def change_step(self):
        if self.steps:
            step, other = self.random.choice(self.steps), self.any_step()
            kept = self.random.choice([{}, {key: step[key] for key in ("input", "output")}])
            if other["tool"] == "pack-atlas" and kept:
                other["max-size"] = 1024 * (OUTPUTS.index(step["output"]) + 1)
            self.steps[self.steps.index(step)] = other | kept
            self.save_recipe()

    def remove_step(self):
        if self.steps:
            self.steps.remove(self.random.choice(self.steps))
            self.save_recipe()

    def shuffle_steps(self):
        self.random.shuffle(self.steps)
        self.save_recipe()

    # What is run.

    def run(self, *options, folder=None):
        """Gives the report. No history may ever leave a file that needs a yes."""
        report = self.tickwork.home / "report.json"
        report.unlink(missing_ok=True)
        command = ("build", "--report", report, "--jobs", self.random.randint(1, 3), *options)
        with self.tickwork.start(
            *command, cwd=folder or self.project, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        ) as process:
            printed = process.communicate(timeout=120)[0]
        self.told.append(f"{options}: {printed}")
        assert process.returncode in (0, 1, 2)
        assert "--overwrite" not in printed
        return json.loads(report.read_text())

    def build(self):
        self.run()

    def prune(self):
        self.run("--prune")

    def build_one_step(self):
        if self.steps:
            self.run("--step", self.random.choice(self.steps)["name"], *self.random.choice([[], ["--prune"]]))

    def start(self, *options):
        options += self.random.choice([(), ("--prune",)])
        return self.tickwork.start(
            "build", *options, cwd=self.project, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )

    def cancel_or_kill(self):
        with self.start() as process:
            time.sleep(self.random.uniform(0.005, 0.05))
            stop = self.random.choice([signal.SIGINT, signal.SIGKILL])
            process.send_signal(stop)
        assert process.returncode in (0, 1, 2, 130, -stop)

    def watch(self):
        with self.start("--watch") as process:
            for _ in range(2):
                time.sleep(self.random.uniform(0.02, 0.2))
                # A program whose input is moved under it has its files kept, as foreign ones.
                self.random.choice([self.add_foreign_file, self.change_step, self.add_step, self.remove_step])()
                self.write(f"{self.any_folder()}/new{self.named}.png", self.picture())
                self.named += 1
            time.sleep(self.random.uniform(0.1, 0.2))
            process.send_signal(self.random.choice([signal.SIGINT, signal.SIGKILL]))

    def play(self, events):
        files = [self.add_file, self.edit_file, self.move_file, self.delete_file, self.move_folder, self.delete_folder]
        recipe = [self.add_step, self.change_step, self.change_step, self.remove_step, self.shuffle_steps]
        runs = [self.build, self.build, self.prune, self.build_one_step, self.cancel_or_kill, self.cancel_or_kill]
        for _ in range(events):
            kind = self.random.choices(
                [files, recipe, runs, [self.add_foreign_file, self.delete_an_output], [self.watch]], [10, 7, 12, 2, 1]
            )
            event = self.random.choice(kind[0])
            event()
            self.told.append(event.__name__ + (json.dumps(self.steps) if event in recipe else ""))
            assert all((self.project / name).read_bytes() == content for name, content in self.own.items())

    def build_clean(self, folder):
        """Builds a copy with no past, first swapping steps until there are several and none fails."""
        while True:
            while len(self.steps) < 3:
                self.add_step()
            shutil.rmtree(folder, ignore_errors=True)
            for root in ROOTS:
                (folder / root).mkdir(parents=True)
            for name, content in self.own.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(content)
            report = self.run(folder=folder)
            if report["state"] == "done":
                return snapshot(folder)
            failed = [step["name"] for step in report["steps"] if step["state"] == "failed"]
            name = self.random.choice(failed or [step["name"] for step in self.steps])
            self.steps = [step for step in self.steps if step["name"] != name]
            self.save_recipe()


@pytest.mark.parametrize("seed", SEEDS)
def test_a_last_prune_leaves_what_a_clean_build_makes(tickwork, tmp_path, seed):
    history = History(tickwork, tmp_path / "project", seed)
    try:
        for _ in range(3):
            history.play(15)
            clean = history.build_clean(tmp_path / "clean")
            assert history.run("--prune")["state"] == "done"
            built = snapshot(history.project)
            assert sorted(built) == sorted(clean)
            assert [name for name in built if built[name] != clean[name]] == []
            assert {item["status"] for item in history.run("--prune")["items"]} <= {"fresh", "skipped"}
            assert snapshot(history.project) == built
    finally:
        print(*history.told, sep="\n")
