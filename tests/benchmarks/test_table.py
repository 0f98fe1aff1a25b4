import sys

from benchmarks.harness import Command, Peer, Row
from benchmarks.harness.measure import Measurement, measure
from benchmarks.harness.table import ONE_CORE, lines, markdown

ROWS = [
    Row(
        "fill",
        "filling memory",
        sizes=(1, 100, 1000),
        unit="MB",
        ours={"command": lambda size: Command([sys.executable, "-c", f"b'x' * {size}_000_000"])},
        peers=[Peer("rival", lambda _: None, faster=3, no_lower="recall"), Peer("limit", lambda _: None, within=2)],
        growth=12,
        memory_gb=(None, 2, 2),
        flat_memory=True,
        two_cores=1.7,
    )
]


def test_each_target_is_met_or_missed():
    measured = {
        ("command", "usual"): Measurement(1, 1e9, {"recall": 0.8}),
        ("rival", "usual"): Measurement(3, 0, {"recall": 0.9}),
        ("limit", "usual"): Measurement(0.4, 0, {}),
        ("command", "usual" + ONE_CORE): Measurement(1.8, 0, {}),
        ("command", "tenfold"): Measurement(11, 3e9, {}),
    }
    table = list(lines(ROWS[0], measured))
    assert [[(verdict.result, verdict.met) for verdict in line.verdicts] for line in table] == [
        [
            ("3.00× as fast", True),
            ("-0.100", False),
            ("2.50× the time", False),
            ("1.00 GB", True),
            ("1.80× as fast", True),
        ],
        [("3.00 GB", False), ("11.00× the time", True), ("3.00× the memory", False)],
    ]
    assert markdown(table).count("**missed**") == markdown(table).count("\n- filling memory") == 4


def test_peak_memory_is_the_commands_own():
    measurement = measure("tests.benchmarks.test_table", "fill", "command", 30, cores=1, most_runs=1)
    assert 30e6 < measurement.peak_bytes < 60e6
