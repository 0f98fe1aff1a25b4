import dataclasses
import gzip
import hashlib
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from crawler.registries import REGISTRIES, fetching
from db.errors import MobiusError

FILES = {
    "congress": "- id: {bioguide: Z1}\n  social: {twitter: RepZorblat, twitter_id: 12, facebook: 007}\n",
    "dboes": "Name,Kategorie,SM_XURL,SM_FacebookURL,SM_YoutubeURL,SM_InstagramURL,SM_TikTokURL\n"
    "Blatt,1,https://x.com/zorblatt,.,.,.,.\n"
    "Zör,3,https://x.com/quillfen,existiert nicht ,.,https://www.instagram.com/quill.fen/,.\n",
    "brands": json.dumps(
        {
            "wikidata": {
                "Q1": {"label": "Nobody"},
                "Q2": {"identities": {"website": "https://t.example", "youtubeHandle": "Tundrip", "vk": "tundrip"}},
            }
        }
    ),
}
CONGRESS = FILES["congress"].encode()
ENTRIES = [{"twitter": "RepZorblat", "facebook": "007"}]


@pytest.fixture
def serving(monkeypatch):
    """Pins the congress registry to a loopback server that gives these replies in turn."""
    replies = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            reply = replies.pop(0)
            if reply == "silent":
                time.sleep(0.4)
                return
            body = reply if isinstance(reply, bytes) else CONGRESS[:9]
            self.send_response(reply if isinstance(reply, int) else 200)
            self.send_header("Content-Length", str(len(body) + (reply == "cut")))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, args=[0.01]).start()
    url = f"http://127.0.0.1:{server.server_port}/social.yaml"
    pinned = dataclasses.replace(REGISTRIES["congress"], url=url, sha256=hashlib.sha256(CONGRESS).hexdigest())
    monkeypatch.setitem(REGISTRIES, "congress", pinned)
    monkeypatch.setattr(fetching, "RETRY", fetching.RETRY.new(backoff_factor=0))
    monkeypatch.setattr(fetching, "SECONDS_OF_SILENCE", 0.3)
    yield replies
    server.shutdown()
    server.server_close()


@pytest.mark.parametrize("failure", [503, 429, "cut", "silent", b"another file"])
def test_a_download_that_first_fails_is_tried_again(serving, failure):
    serving += [failure, CONGRESS]
    assert fetching.entries(REGISTRIES["congress"]) == ENTRIES


@pytest.mark.parametrize(("replies", "message"), [([404], "answered 404"), ([b"changed"] * 4, "checksum is wrong")])
def test_a_download_that_keeps_failing_stores_nothing(serving, mobius, replies, message):
    serving += replies
    result = mobius("import", "--registry", "congress", check=False)
    assert (result.returncode, serving, list(Path().iterdir())) == (1, [], [])
    assert message in result.stderr


def test_a_download_shows_its_credit(serving, mobius):
    serving.append(gzip.compress(CONGRESS))
    assert "Credit: the @unitedstates project" in mobius("import", "--registry", "congress").stdout


def test_all_registries_import_from_a_folder_of_copies_gzipped_or_not(mobius):
    Path(REGISTRIES["congress"].file_name).write_bytes(CONGRESS)
    for name in ("dboes", "brands"):
        Path(f"{REGISTRIES[name].file_name}.gz").write_bytes(gzip.compress(FILES[name].encode()))
    result = mobius("import", "--registry", "all", ".", "--json")
    assert [(run["source"], run["links"], run["dropped"]) for run in json.loads(result.stdout)["runs"]] == [
        (name, 2, {}) for name in FILES
    ]
    assert "not the pinned release" in result.stderr


@pytest.mark.parametrize("name", FILES)
def test_another_file_is_not_taken_for_a_registry(name):
    for content in [b"", b"\xff\x00", *(text.encode() for other, text in FILES.items() if other != name)]:
        Path("copy").write_bytes(content)
        with pytest.raises(MobiusError, match=f"is not the {name} registry"):
            fetching.entries(REGISTRIES[name], "copy")


def test_size_limit_holds_after_unpacking(monkeypatch):
    monkeypatch.setattr(fetching, "LARGEST_FILE", 1000)
    Path("copy").write_bytes(gzip.compress(CONGRESS.ljust(1000)))
    assert fetching.entries(REGISTRIES["congress"], "copy") == ENTRIES
    Path("copy").write_bytes(gzip.compress(CONGRESS.ljust(1001)))
    with pytest.raises(MobiusError, match="holds more than"):
        fetching.entries(REGISTRIES["congress"], "copy")


@pytest.mark.parametrize("name", REGISTRIES)
def test_the_published_file_has_the_pinned_checksum(shared, name):
    packed = shared / "registries" / f"{REGISTRIES[name].file_name}.gz"
    assert hashlib.sha256(gzip.decompress(packed.read_bytes())).hexdigest() == REGISTRIES[name].sha256
