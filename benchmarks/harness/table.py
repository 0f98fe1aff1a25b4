"""Holding measurements against their targets, as a Markdown table."""

import os
import platform
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from benchmarks.harness.measure import Measurement
from benchmarks.harness.rows import SIZES, Peer, Row

Measurements = Mapping[tuple[str, str], Measurement]  # by job and size
ONE_CORE = ", one core"  # after a size
FLAT = 1.25  # memory is flat if ten times the input takes no more than this times as much


@dataclass(frozen=True)
class Verdict:
    against: str = ""
    result: str = ""
    target: str = ""
    met: bool = True


@dataclass(frozen=True)
class Line:
    work: str
    size: str
    interface: str
    ours: Measurement
    verdicts: list[Verdict]


def lines(row: Row, measured: Measurements) -> Iterator[Line]:
    """A line for each size and interface of the row that was measured."""
    for size, count in zip(SIZES, row.sizes, strict=False):
        for interface in row.ours:
            if ours := measured.get((interface, size)):
                verdicts = [*_beside_peers(row, ours, size, measured), *_beside_itself(row, interface, size, measured)]
                yield Line(row.work, f"{count:,} {row.unit}", interface, ours, verdicts)


def _beside_peers(row: Row, ours: Measurement, size: str, measured: Measurements) -> Iterator[Verdict]:
    for peer in row.peers:
        if theirs := measured.get((peer.name, size)):
            yield from _beside_peer(peer, ours, theirs)


def _beside_peer(peer: Peer, ours: Measurement, theirs: Measurement) -> Iterator[Verdict]:
    against = f"{peer.name}: {_seconds(theirs)}"
    if peer.faster:
        ratio = theirs.seconds / ours.seconds
        yield Verdict(against, f"{ratio:.2f}× as fast", f"≥ {peer.faster:g}×", ratio >= peer.faster)
    elif peer.within:
        yield _at_most(against, ours.seconds / theirs.seconds, "time", peer.within)
    elif not peer.no_lower:
        yield Verdict(against, f"{theirs.seconds / ours.seconds:.2f}× as fast")
    if (name := peer.no_lower) and name in ours.figures and name in theirs.figures:
        lead = ours.figures[name] - theirs.figures[name]
        against = f"{peer.name}: {name} {theirs.figures[name]:.3f}"
        yield Verdict(against, f"{lead:+.3f}", f"≥ {0 - peer.slack:g}", lead >= -peer.slack)


def _beside_itself(row: Row, interface: str, size: str, measured: Measurements) -> Iterator[Verdict]:
    ours, usual = measured[interface, size], measured.get((interface, "usual"))
    if limit := row.memory_gb[SIZES.index(size)]:
        yield Verdict("memory", f"{ours.peak_bytes / 1e9:.2f} GB", f"< {limit:g} GB", ours.peak_bytes < limit * 1e9)
    if row.two_cores and (alone := measured.get((interface, size + ONE_CORE))):
        gain = alone.seconds / ours.seconds
        yield Verdict(
            f"one core: {_seconds(alone)}", f"{gain:.2f}× as fast", f"≥ {row.two_cores}×", gain >= row.two_cores
        )
    if size == "tenfold" and usual and row.growth:
        yield _at_most("a tenth of the size", ours.seconds / usual.seconds, "time", row.growth)
    if size == "tenfold" and usual and row.flat_memory:
        yield _at_most("a tenth of the size", ours.peak_bytes / usual.peak_bytes, "memory", FLAT)


def _at_most(against: str, ratio: float, what: str, limit: float) -> Verdict:
    return Verdict(against, f"{ratio:.2f}× the {what}", f"≤ {limit:g}×", ratio <= limit)


def _seconds(measurement: Measurement) -> str:
    return f"{measurement.seconds:.3g} s" if measurement.seconds < 100 else f"{measurement.seconds:,.0f} s"


def markdown(table: list[Line]) -> str:
    """The table, then the targets that it misses."""
    text = ["| Work | Size | Through | Time | Peak memory | Beside | Result | Target |", "|---" * 8 + "|"]
    misses = []
    for line in table:
        time = _seconds(line.ours) + "".join(f", {name} {value:.3g}" for name, value in line.ours.figures.items())
        cells = [line.work, line.size, line.interface, time, f"{line.ours.peak_bytes / 1e6:,.0f} MB"]
        for verdict in line.verdicts or [Verdict()]:
            target = verdict.target if verdict.met else f"{verdict.target} **missed**"
            text.append(f"| {' | '.join([*cells, verdict.against, verdict.result, target])} |")
            cells = [""] * len(cells)
            if not verdict.met:
                where = f"{line.work}, {line.size}, {line.interface}"
                misses.append(f"- {where}: {verdict.result} beside {verdict.against}; the target is {verdict.target}.")
    return "\n".join([*text, "", *(["Missed:", "", *misses] if misses else ["No target was missed."])])


def machine(cores: int) -> str:
    """What the figures were measured on."""
    names = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    processor = names[0] if names else platform.machine()
    return f"{cores} cores of {processor}, {memory:.0f} GiB, {platform.system()}, Python {platform.python_version()}"
