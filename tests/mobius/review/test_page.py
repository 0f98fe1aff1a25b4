"""The command itself, with its page in headless Chromium."""

import shutil
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
import requests
from playwright.sync_api import expect, sync_playwright

from mobius.lists.results import read_result


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not on the PATH")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program) as browser:
        yield browser


@pytest.fixture
def page(browser):
    faults = []
    expect.set_options(timeout=20_000)
    with browser.new_context() as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda request: request.url.startswith("http://127.0.0.1:") or faults.append(request.url))
        yield page
    assert faults == []


@pytest.fixture
def review():
    servers = []

    def started(path):
        command = [sys.executable, "-m", "mobius", "review", path, "--no-open"]
        servers.append(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        return servers[-1], servers[-1].stdout.readline().strip()

    yield started
    for server in servers:
        server.kill()
        server.communicate()


def verdicts(path, column="verdict"):
    links = read_result(path).links
    return dict(links.loc[links["verdict"] != "", ["right_username", column]].to_numpy())


def press(page, key, then):
    page.keyboard.press(key)
    expect(page.locator("h1:visible")).to_contain_text(then)


def test_answers_by_keyboard_outlast_undo_reloading_and_a_killed_server(page, review, matches):
    path = matches()
    server, address = review(path)
    page.goto(address)
    expect(page.locator("#prompt")).to_have_text("Which of these is zorblat?")
    assert page.locator(".candidate .username mark").all_inner_texts() == ["zorblat", "blatwick"]
    expect(page.locator(".candidate .against")).to_have_text("against: other years")
    press(page, "2", then="tovrik")
    assert verdicts(path) == {"zblatwick": "yes"}
    press(page, "z", then="zorblat")
    page.keyboard.press("ArrowRight")
    press(page, "Enter", then="tovrik")
    page.reload()
    expect(page.locator("#counts")).to_have_text("1 answered · 2 to go · 1 long shot")
    press(page, "n", then="quenby")
    server.kill()
    expect(page.locator("#alert")).to_contain_text("MOBIUS has stopped")
    assert verdicts(path) == {"zorblat77": "yes", "tov_rik": "no"}

    server, address = review(path)
    page.goto(address)
    expect(page.locator("#prompt")).to_contain_text("quenby")
    lock = Path(".~lock.matches.xlsx#")
    lock.touch()
    page.keyboard.press("u")
    expect(page.locator("#alert")).to_contain_text("Not saved yet")
    lock.unlink()
    expect(page.get_by_text("a good place to stop")).to_be_visible()
    press(page, "y", then="No questions are left")
    page.keyboard.press("Tab")
    press(page, "Enter", then="up to date")
    assert server.wait(20) == 0
    assert verdicts(path) == {"zorblat77": "yes", "tov_rik": "no", "quill": "unsure", "okra": "yes"}
    assert list(verdicts(path, "decision").items()).count(("okra", "match")) == 1


def test_a_person_is_split_by_keyboard_and_closing_the_tab_completes_the_result(page, review, people):
    path = people()
    page.goto(review(path)[1])
    expect(page.locator("#prompt")).to_contain_text("zorblat")
    page.keyboard.press("p")
    page.keyboard.type("tovah")
    expect(page.locator(".person")).to_have_count(1)
    for key in ("Tab", "Tab", "Tab", "Space", "Tab", "Space", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".account")).to_have_count(2)
    expect(page.locator("body")).not_to_have_attribute("aria-busy", "true")
    page.keyboard.press("Escape")
    press(page, "1", then="quenby")
    page.close()
    deadline = time.monotonic() + 30
    while (persons := read_result(path).members["person"]).nunique() != 5 and time.monotonic() < deadline:
        time.sleep(0.5)
    assert sorted(persons.value_counts()) == [1, 1, 2, 2, 3]


def test_awkward_names_stay_text_and_inside_their_cards(page, review, matches):
    names = ["<img src=x onerror=alert(1)>", "\"Z\" & 'Co' </bdi>", "زهرة (الجميلة)!", "W" * 100]
    rows = [("<b>", f"b{k}", "\u202ezorblat", name, "Zora", name, 0.19 - k / 100, "") for k, name in enumerate(names)]
    page.goto(review(matches(rows=rows))[1])
    values = page.locator(".candidate .username .value")
    expect(values).to_have_count(len(names))
    assert values.all_text_contents() == names
    assert values.nth(2).evaluate("value => getComputedStyle(value).direction") == "rtl"
    assert page.locator("#cards :is(img, b)").count() == 0
    for width in (1280, 360):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("[...document.querySelectorAll('html, .card')].every(e => e.scrollWidth <= e.clientWidth)")


def test_only_the_page_itself_may_read_or_answer_and_an_interrupt_completes_the_result(review, matches):
    path = matches()
    server, address = review(path)
    origin = address.rsplit("/", 2)[0]
    with requests.Session() as client:
        client.trust_env = False
        link = client.post(f"{address}state", json={}).json()["question"]["candidates"][0]["link"]
        yes, before = {"keys": [link], "text": "yes"}, path.read_bytes()
        for url, headers in [
            (f"{origin}/", {}),
            (f"{origin}/wrong/", {}),
            (f"{origin}/é/", {}),
            (address, {"Origin": "https://elsewhere.example"}),
            (address, {"Origin": "http://127.0.0.1:1"}),
            (address, {"Origin": "null"}),
            (address, {"Host": "elsewhere.example"}),
        ]:
            assert client.get(url, headers=headers).status_code == 403
            assert client.post(f"{url}answer", json=yes, headers=headers).status_code == 403
        for body in ("[", "[]", '{"keys": [1]}', '{"text": "\\ud800"}'):
            assert client.post(f"{address}answer", data=body).status_code == 400
        assert path.read_bytes() == before
        assert client.post(f"{address}answer", json=yes, headers={"Origin": origin}).ok
    server.send_signal(signal.SIGINT)
    assert (server.wait(20), verdicts(path, "decision")) == (0, {"zorblat77": "match"})


def test_a_wrong_file_or_a_taken_port_gets_one_line(mobius, matches):
    Path("list.csv").write_text("id,username\n1,zorblat\n")
    assert "has no column 'left_id'" in mobius("review", "list.csv", check=False).stderr
    assert "does not exist" in mobius("review", "gone.xlsx", check=False).stderr
    with socket.create_server(("127.0.0.1", 0)) as taken:
        refused = mobius("review", matches(), "--port", taken.getsockname()[1], check=False)
    assert (refused.returncode, refused.stderr.count("\n")) == (1, 1)
    assert "already in use" in refused.stderr
