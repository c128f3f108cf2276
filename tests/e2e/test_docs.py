"""The manual against the program."""

import re

from conftest import CHECKOUT

DOCS = CHECKOUT / "docs"


def flags_in(text):
    return set(re.findall(r"(?<![\w-])--[a-z][a-z-]*", text))


def flags_in_tables(page):
    return flags_in(" ".join(re.findall(r"^\|([^|]*)\|", page.read_text(), re.MULTILINE)))


def test_each_tool_has_a_page_with_exactly_its_options(tickwork):
    tools = re.findall(r"^\s*([a-z][a-z-]+)  ", tickwork.run("list").stdout, re.MULTILINE)
    assert sorted(tools) == sorted(page.stem for page in (DOCS / "tools").glob("*.md"))
    shared = flags_in_tables(DOCS / "command-line.md") | {"--help"}
    for tool in tools:
        declared = " ".join(re.findall(r"^\s*(?:-\w,\s*)?(--\S+)", tickwork.run(tool, "--help").stdout, re.MULTILINE))
        assert flags_in(declared) - shared == flags_in_tables(DOCS / f"tools/{tool}.md") - shared, tool


def test_the_walkthrough_shows_the_example_that_is_built_and_it_fits_in_30_lines():
    example = (CHECKOUT / "tests/examples/shout/main.cpp").read_text()
    assert example in (DOCS / "writing-tools.md").read_text()
    assert len(example.splitlines()) <= 30


def test_the_page_on_commands_shows_the_example_that_is_built():
    assert (CHECKOUT / "tests/examples/retarget/main.cpp").read_text() in (DOCS / "commands.md").read_text()


def test_links_lead_to_files():
    for page in [CHECKOUT / "README.md", *DOCS.rglob("*.md")]:
        prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(), flags=re.DOTALL)
        for target in re.findall(r"\]\((?!https:)([^)#]+)", prose):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"


def test_help_lists_every_key_that_a_pane_reads():
    listed = set()
    for page in DOCS.rglob("*.md"):
        for table in re.findall(r"^\| To \|(?:.*\|)? Keys \|\n((?:\|.*\n)+)", page.read_text(), re.MULTILINE):
            keys = " ".join(row.split("|")[-2] for row in table.splitlines())
            listed |= set(re.findall(r"\w+|(?<=`)\S(?=`)", keys.replace("Page ", "Page")))
    written = {"Equal": "+", "Add": "+", "Minus": "-", "Subtract": "-", "Comma": ",", "Period": "."}
    written |= {"LeftBracket": "[", "RightBracket": "]"}
    # These are the menus' own keys, which Help takes from the entries, and lists of keys in general.
    others = {"menus.cpp", "shortcut.cpp", "input_pacer.cpp"}
    for source in (CHECKOUT / "ui/src").rglob("*.cpp"):
        for key in re.findall(r"ImGuiKey_(?!Mouse|None)(?:Keypad)?(\w+)", source.read_text()):
            name = "Arrows" if key.endswith("Arrow") else written.get(key, key)
            assert source.name in others or name in listed, f"{source.name} reads {key}: add it to a table of keys"
