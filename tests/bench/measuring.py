"""Runs programs in turn, so that each ratio is of two runs under the same conditions."""

import os
import platform
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ROUNDS = 5
SAMPLE_SECONDS = 0.02


@dataclass
class Run:
    seconds: float
    peak_mib: float
    output: bytes


def family_peaks(pid: int) -> dict[int, int]:
    """The most KiB that the process, and each one beneath it, has had resident."""
    try:
        status = Path(f"/proc/{pid}/status").read_text()
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    except OSError:
        return {}
    peaks = {pid: int(line.split()[1]) for line in status.splitlines() if line.startswith("VmHWM")}
    for child in children:
        peaks |= family_peaks(int(child))
    return peaks


def measure(command: list[str]) -> Run:
    """The peak is the sum of every process's own, so it overstates what was held at once."""
    peaks: dict[int, int] = {}
    with tempfile.TemporaryFile() as output:
        started = time.perf_counter()
        process = subprocess.Popen(command, stdout=output)
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            peaks |= family_peaks(process.pid)
            time.sleep(SAMPLE_SECONDS)
        seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(ended[1])
        if process.returncode not in (0, 1):
            sys.exit(f"{command[0]} exited with {process.returncode}")
        peaks[process.pid] = ended[2].ru_maxrss  # a sample can miss its last moments
        output.seek(0)
        return Run(seconds, sum(peaks.values()) / 1024, output.read())


def run_rounds(commands: dict[str, list[str]]) -> list[dict[str, Run]]:
    measure(next(iter(commands.values())))  # brings the input into the caches
    return [{name: measure(line) for name, line in commands.items()} for _ in range(ROUNDS)]


def print_table(what: str, rounds: list[dict[str, Run]], most_ratio: float, most_mib: int) -> bool:
    """The first program is the floor. True if sbx-audit is within both bounds."""
    floor = next(iter(rounds[0]))
    print(f"\n{what}; {len(os.sched_getaffinity(0))} CPUs, {platform.machine()}; {ROUNDS} rounds\n")
    print(f"{'':12}{'median':>8}   {'times ' + floor:24}peak memory")
    met = False
    for name in rounds[0]:
        ratios = [runs[name].seconds / runs[floor].seconds for runs in rounds]
        seconds = statistics.median(runs[name].seconds for runs in rounds)
        peak = max(runs[name].peak_mib for runs in rounds)
        spread = f"{statistics.median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})"
        print(f"{name:12}{seconds:6.2f} s   {spread:24}{peak:.0f} MiB")
        if name == "sbx-audit":
            met = statistics.median(ratios) <= most_ratio and peak <= most_mib

    print(f"\nWithin {most_ratio:g} times {floor} and {most_mib} MiB: {'yes' if met else 'NO'}")
    return met
