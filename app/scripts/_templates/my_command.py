"""A command works on the project itself. Save this script, and it is in the Tools menu."""

import tickwork as tw


@tw.command("My command", takes=[".txt", ".md"])
def my_command() -> None:
    """Removes spaces from the ends of lines, in the selected notes or in all."""
    with tw.edit("Trim lines") as edit:
        for file in tw.progress(tw.selection() or tw.files("*.{txt,md}"), "files"):
            lines = edit.read_text(file).split("\n")
            edit.write_text(file, "\n".join(line.rstrip() for line in lines))
