"""A common mistake with the runner gets one line from the compiler, and that line gives the fix."""

import subprocess
import sys
from pathlib import Path

import pytest
from conftest import CHECKOUT

TOOLS = Path(sys.executable).parent
GCC = "x86_64-conda-linux-gnu-g++"
CLANG = "clang++-22"

MISTAKES = {
    "co_await tw::on_worker([]() -> tw::Task<> { co_return; });": "co_await the task itself",
    "co_await tw::on_worker(mistakes());": "co_await the task itself",
    "co_await std::chrono::seconds(1);": "co_await tw::delay(1s)",
    "co_await std::suspend_always();": "set a tw::Event",
}
# GCC says nothing of these, so the runner warns of them as they happen.
DROPPED = {
    "co_await tw::progress(3);": "auto bar = co_await tw::progress(total)",
    "co_await tw::Semaphore(1).acquire();": "auto permit = co_await slots.acquire()",
}


def complaints(compiler, statements, *options):
    source = "#include <tickwork/coro/coro.hpp>\ntw::Task<> mistakes() {\n" + "\n".join(statements) + "\n}\n"
    command = [TOOLS / compiler, "-std=c++20", "-fsyntax-only", f"-I{CHECKOUT}/core/coro/include", *options]
    said = subprocess.run([*command, "-xc++", "-"], input=source, capture_output=True, text=True).stderr
    return [line for line in said.splitlines() if "error: " in line or "warning: " in line]


@pytest.mark.parametrize(("compiler", "mistakes"), [(GCC, MISTAKES), (CLANG, MISTAKES | DROPPED)])
def test_each_mistake_gets_one_line_with_its_fix(compiler, mistakes):
    lines = complaints(compiler, mistakes)
    fixes = sorted(fix for line in lines for fix in set(mistakes.values()) if fix in line)
    assert (fixes, len(lines)) == (sorted(mistakes.values()), len(mistakes)), "\n".join(lines)


@pytest.mark.parametrize(
    ("compiler", "options", "fix"),
    [
        (CLANG, ["-w", "-U__clang_major__", "-D__clang_major__=14"], "needs Clang 16 or later"),
        (GCC, ["-fno-exceptions"], "compile without -fno-exceptions"),
    ],
)
def test_a_compiler_that_cannot_serve_stops_at_one_line(compiler, options, fix):
    [line] = complaints(compiler, ["co_return;"], *options)
    assert fix in line
