"""How long a reviewer waits, from a key to the next question in Chromium. The answer is on disk by then."""

import shutil
import statistics
import subprocess
from collections.abc import Callable
from functools import partial
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.harness import Peer, Row, inputs, mobius
from training.synthetic.member_lists import member_rows

ANSWERS = 20
LIMITS = {1_000: 0.1, 5_000: 0.1, 100_000: 0.3}
# Presses a key, and resolves with the milliseconds until the frame that shows the next question.
PRESS = """key => new Promise(resolve => {
    const start = performance.now(), shown = () => requestAnimationFrame(() => resolve(performance.now() - start));
    new MutationObserver(shown).observe(document.querySelector("#done"), {childList: true});
    document.dispatchEvent(new KeyboardEvent("keydown", {key}));
})"""


def result(command: str, suffix: str, size: int) -> Path:
    """What the command makes of `size` members with usernames, names and addresses, in two lists or in five."""

    def write(path: Path) -> None:
        rows = member_rows(size * 2 // 3, inputs.SEED)
        if command == "match":
            rows = rows.assign(list=rows.groupby("identity").cumcount()).query("list < 2 and list != identity % 8")
        rows = rows.head(size).assign(id=range(size))
        for number, members in rows.groupby("list"):
            members[["id", "username", "name", "email"]].to_csv(f"list{number}.csv", index=False)
        lists = sorted(Path().glob("list?.csv"))
        subprocess.run(mobius(command, *lists, "--out", path).arguments, check=True, capture_output=True)

    return inputs.cached(f"{command}-{size}{suffix}", write)


def review(command: str, suffix: str, size: int) -> Callable[[], dict[str, float]] | None:
    if not (chromium := shutil.which("chromium")):
        return None
    source = result(command, suffix, size)

    def answer() -> dict[str, float]:
        arguments = mobius("review", shutil.copy(source, f"result{suffix}"), "--no-open").arguments
        with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
            try:
                with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium) as browser:
                    page = browser.new_page()
                    page.goto(server.stdout.readline())
                    page.wait_for_selector(".candidate")
                    waits = [page.evaluate(PRESS, "1n"[k % 2]) for k in range(ANSWERS) if page.is_visible("#cards")]
            finally:
                server.kill()
        return {"seconds": statistics.median(waits) / 1000, "slowest, ms": max(waits)}

    return answer


ROWS = [
    Row(
        "review",
        f"`mobius review`, from a key to the next question (median of {ANSWERS})",
        sizes=tuple(LIMITS),
        unit="members",
        ours={
            "match, xlsx": partial(review, "match", ".xlsx"),
            "match, CSV": partial(review, "match", ".csv"),
            "resolve, xlsx": partial(review, "resolve", ".xlsx"),
        },
        peers=[Peer("the longest wait allowed", lambda size: lambda: {"seconds": LIMITS[size]}, within=1)],
    )
]
