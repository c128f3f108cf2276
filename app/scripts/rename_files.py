"""A command that changes many files in one edit."""

import os
from contextlib import suppress
from typing import Annotated

from _mending import Mender, moved
from _project_index import SIDE_FILES, is_binary, is_generated, lineage, name_of, project_files

import tickwork as tw


@tw.command("Project/Rename files", selection="required")
def rename_files(
    pattern: Annotated[str, "The new name, without its extension. {name} is the old one, and {n} counts."] = "{name}",
    find: Annotated[str, "Text to replace in the old name."] = "",
    replace: Annotated[str, "What takes its place."] = "",
    first: Annotated[int, "Where {n} starts."] = 1,
) -> None:
    """Renames the selected files and folders by a pattern, and mends the references to them."""
    selected = sorted({name_of(path) for path in tw.selection(folders=True) if path.suffix not in SIDE_FILES})
    if not selected:
        raise tw.Error("select the files themselves: their side files move with them")
    moves: dict[str, str] = {}
    for number, old in enumerate(selected, first):
        if old == "." or not os.path.lexists(old):
            raise tw.Error(f"{old} is not a file or a folder in the project")
        folder, leaf = os.path.split(old)
        name, ending = (leaf, "") if os.path.isdir(old) else os.path.splitext(leaf)
        name = filled(pattern, name.replace(find, replace) if find else name, number)
        name += "" if pattern.lower().endswith(ending.lower()) else ending
        new = os.path.normpath(os.path.join(moved(folder, moves), name))
        if new != moved(old, moves):
            moves |= {old + side: new + side for side in ("", *SIDE_FILES) if os.path.lexists(old + side)}
    refuse_clashes(moves)

    files = project_files() if moves else []
    mender = Mender(moves, files)
    with tw.edit("Rename files") as edit:
        for file in tw.progress(files, "files"):
            if is_binary(file):
                mender.check_binary(file)
                continue
            with suppress(tw.NotText):
                text = edit.read_text(file)
                if (mended := mender.mend(file, text)) != text:
                    edit.write_text(file, mended)
        report_links(moves)
        # All step aside first, as one may take the name that another gives up.
        aside = {old: f"renaming-{os.getpid()}-{index}" for index, old in enumerate(moves)}
        for old in sorted(moves, reverse=True):
            edit.rename(old, aside[old])
        for old in sorted(moves, key=moves.__getitem__):
            edit.rename(aside[old], moves[old])


def filled(pattern: str, name: str, number: int) -> str:
    try:
        name = pattern.format(name=name, n=number).replace("\\", "/")
    except (LookupError, ValueError, AttributeError, TypeError):
        raise tw.Error(f"'{pattern}' is no pattern: it may have {{name}}, {{n}} and {{n:03}}") from None
    if not os.path.basename(name).strip(". ") or name.startswith("/") or set(name) & set('<>:"|?*'):
        raise tw.Error(f"'{name}' can't be a name")
    return name


def refuse_clashes(moves: dict[str, str]) -> None:
    takers: dict[str, str] = {}
    for old, new in moves.items():
        if (other := takers.setdefault(new.lower(), old)) != old:
            raise tw.Error(f"{other} and {old} would both be {new}: put {{name}} or {{n}} in the pattern")
        if os.path.lexists(new) and moves.keys().isdisjoint(lineage(new)) and new.lower() != old.lower():
            raise tw.Error(f"{old} can't become {new}, which exists")


def report_links(moves: dict[str, str]) -> None:
    """`tw.files` leaves out links to the project's own files, so this looks for itself."""
    for folder, folders, files in os.walk("."):
        folders[:] = [name for name in folders if name[0] != "." and not is_generated(os.path.join(folder, name)[2:])]
        for link in filter(os.path.islink, (os.path.join(folder, name)[2:] for name in folders + files)):
            before, after = (
                os.path.relpath(os.path.join(os.path.dirname(name), os.readlink(link)))
                for name in (link, moved(link, moves))
            )
            if after != moved(before, moves):
                tw.warn(moved(link, moves), f"this link will no longer lead to {before}", kind="not-mended")
