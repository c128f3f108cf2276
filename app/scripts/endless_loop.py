"""The tour's lesson: a script can't freeze the editor, and can't ignore Cancel."""

import tickwork as tw


@tw.command("Examples/Endless loop", selection="none")
def endless_loop() -> None:
    """Loops for ever, to show that the editor goes on and that Cancel still works."""
    turns = 0
    while True:
        turns += 1
