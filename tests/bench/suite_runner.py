"""The runner beside Asio and the floor, from runner_bench.cpp: the best of five interleaved repetitions."""

import json
import subprocess

from harness import BIN, row


def main() -> None:
    flags = ["format=json", "repetitions=5", "enable_random_interleaving", "min_time=0.1s"]
    command = [str(BIN / "runner_bench"), *(f"--benchmark_{flag}" for flag in flags)]
    results = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["benchmarks"]

    def least(name: str, counter: str = "each") -> float:
        runs = [run for run in results if run["run_type"] == "iteration" and f"{run['name']}/".startswith(f"{name}/")]
        return float(min(run[counter] for run in runs))

    def compare(work: str, name: str, aim: str, has_floor: bool = True) -> None:
        ours = least(f"ours::{name}")
        others = [("Asio", least(f"peer::{name}"))] + ([("the floor", least(f"bare::{name}"))] if has_floor else [])
        ratios = "; ".join(f"{ours / time:.2f}× {who} ({time * 1e9:.1f} ns)" for who, time in others)
        row(work, f"{ours * 1e9:.1f} ns: {ratios}", aim)

    compare("A step, with 100,000 live", "step", "0.2× Asio")
    compare("Start and finish", "start_and_finish", "3.5× the floor")
    compare("Await a child", "await_child", "1× Asio")
    compare("Cancel, 3 deep", "cancel", "6× the floor")
    compare("Worker round trip, in bulk", "worker_round_trip", "0.125× Asio", has_floor=False)
    compare("A value through a channel of one", "channel", "0.5× Asio", has_floor=False)
    compare("An update with 100,000 asleep", "asleep", "100 ns", has_floor=False)
    depth = least("ours::step_at_depth/100") / least("ours::step_at_depth/1")
    row("A step at depth 100", f"{depth:.2f}× depth 1", "1.2×")
    row("Memory for a live job", f"{least('ours::memory', 'bytes_per_job'):.0f} bytes", "256 bytes")
    row("Growth over a million finished jobs", f"{least('ours::memory', 'growth'):.0f} bytes", "none")
    plain = least("ours::plain_loop")
    slower = least("ours::sliced_loop") / plain - 1
    row(f"A loop with {plain * 1e6:.1f} µs between slices", f"{slower:.1%} slower than plain", "5 %")
    row("Its overshoot of the budget, p99", f"{least('ours::sliced_loop', 'p99_overshoot') * 1e3:.3f} ms", "0.1 ms")
