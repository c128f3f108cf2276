"""A panel is a tab of your own. Save this script, and it is in the View menu."""

import tickwork as tw


@tw.panel("My panel")
def my_panel(ui: tw.UI) -> None:
    """Finds the project's files by a glob."""
    files = tw.files(ui.text_field("Glob", "*.png") or "**")
    ui.text(f"{len(files)} files", "muted")
    ui.table(["File", "Bytes"], [(file, file.stat().st_size) for file in files])
