"""Runs the named benchmark suites, or all of them. A suite is a suite_NAME.py with a main()."""

import argparse
import importlib
from pathlib import Path

from harness import MissingError


def main() -> None:
    names = sorted(path.stem.removeprefix("suite_") for path in Path(__file__).parent.glob("suite_*.py"))
    parser = argparse.ArgumentParser(prog="./run bench", description=__doc__)
    parser.add_argument("suites", nargs="*", choices=names)
    for name in parser.parse_args().suites or names:
        print(f"\n## {name}\n\n| Work | Measured | Aim |\n|---|---|---|", flush=True)
        try:
            importlib.import_module(f"suite_{name}").main()
        except MissingError as missing:
            print(f"\nThe rest is skipped: {missing}.")


if __name__ == "__main__":
    main()
