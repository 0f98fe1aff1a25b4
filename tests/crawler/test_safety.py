"""Where a crawl may connect, and what a bad page can cost. Every connection is to a server that the test started."""

import gzip
import ssl
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from crawler import settings
from crawler.crawl_options import Seeds
from crawler.politeness.downloader import is_public
from mobius.demo.stand_ins import HomePages, Mastodon, Resident, home_page
from tests.crawler.stand_ins import GitHub, cut_short, drop, endless, redirect, reply, residents, stand_in
from tests.crawler.test_spiders import expected

NOT_PUBLIC = """127.0.0.1 127.9.9.9 0.0.0.0 10.0.0.1 172.16.0.1 192.168.1.1 169.254.169.254 100.64.0.1 224.0.0.1
255.255.255.255 ::1 :: fe80::1%2 fd00::1 fec0::1 ff02::1 ::ffff:127.0.0.1 ::127.0.0.1 64:ff9b::a00:1 2002:7f00:1::"""


def test_only_addresses_of_the_open_internet_are_public():
    assert [address for address in NOT_PUBLIC.split() if is_public(address)] == []
    assert all(map(is_public, ["93.184.215.14", "2a00:1450::1", "::ffff:93.184.215.14", "64:ff9b::5db8:d70e"]))


def test_a_listed_seed_is_exempt_only_if_no_name_server_decides_where_it_leads():
    listed = enumerate(["http://127.0.0.1:81/a", "localhost:82", "http://[::1]:83", "intranet.example"])
    exempt = {("typed.example", 443), ("127.0.0.1", 81), ("localhost", 82), ("::1", 83)}
    assert Seeds.read(["typed.example"], listed).exempt == exempt


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_a_server_that_the_user_did_not_name_gets_no_request(host, serve, crawl):
    named, other = serve(stand_in("websites", residents(4))), serve(stand_in("websites", residents(1)))
    target = f"{other.url}/kel0".replace("127.0.0.1", host)
    refresh = reply(f'<meta http-equiv="refresh" content="0; url={target}">')
    named.gate.faults = {"/kel0": redirect(target), "/kel1": refresh}
    named.pages["/kel2"] = home_page("Kel", [target])
    assert crawl("websites", named)["lost"] == {"private address": 2}
    assert "private address" in crawl("websites", check=False).stderr
    assert other.gate.hits == []


def test_leads_are_followed_where_they_are_public(serve, crawl, identities, monkeypatch):
    homes = serve(stand_in("websites", residents(1)))
    crawl("mastodon", serve(Mastodon([Resident("kel0", {"Home": f"{homes.url}/kel0"})])))
    monkeypatch.setattr("crawler.politeness.downloader.is_public", lambda address: address == "127.0.0.1")
    assert crawl("websites")["pages"] == 1
    assert {"kel-0", "kel_0"} <= set(identities()[0])


def test_the_token_does_not_follow_a_redirect(serve, crawl, monkeypatch):
    api, other = serve(GitHub(residents(1))), serve(HomePages())
    api.gate.faults["per_page=100"] = redirect(f"{other.url}/users")
    monkeypatch.setattr("crawler.politeness.downloader.is_public", lambda address: address == "127.0.0.1")
    crawl("github", api, check=False)
    assert other.gate.paths == ["/users"]
    assert not any("Authorization" in hit.headers for hit in other.gate.hits)


def test_a_certificate_that_nobody_vouches_for_is_refused(serve, crawl):
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=127.0.0.1")
    day = timedelta(days=1)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, datetime.now(UTC) - day, datetime.now(UTC) + day)
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    Path("own.pem").write_bytes(builder.sign(key, hashes.SHA256()).public_bytes(pem) + secret)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain("own.pem")
    site = serve(stand_in("websites", residents(1)), tls=tls)
    assert "TLS not verified" in crawl("websites", site, check=False).stderr
    assert site.gate.hits == []


def test_each_bad_page_costs_only_itself(serve, crawl, identities):
    site = serve(stand_in("websites", residents(14)))
    faults = [
        endless(b"x" * 100_000),
        reply("", status=204),
        reply(gzip.compress(b" " * 30_000_000), Content_Encoding="gzip"),
        reply(b"not gzip", Content_Encoding="gzip"),
        redirect("/kel4"),
        redirect("http://[oops"),
        redirect(Path("mobius.db").resolve().as_uri()),
        502,
        drop,
        cut_short,
        reply(b"\x89PNG\0\0", kind="image/png"),
    ]
    site.gate.faults = {f"/kel{number}": fault for number, fault in enumerate(faults)}
    site.pages["/kel11"] += '<a rel="me" href="http://[oops">x</a><a rel="me" href="//[">x</a>'
    site.pages["/kel12"] += '<script type="application/ld+json">{"@type": </script>'
    summary = crawl("websites", site)
    assert identities() == expected("websites", [11, 12, 13])
    assert summary["lost"] == {
        "larger than 10 MB": 2,
        "reply cut short or garbled": 2,
        "too many redirects": 1,
        "malformed redirect": 1,
        "HTTP 302": 1,
        "HTTP 502": 1,
        "connection dropped": 1,
        "not a web page": 2,
    }
    assert (sum(summary["dropped"].values()), summary["skipped"]) == (2, {"broken JSON-LD": 1})


def test_a_page_that_trickles_for_ever_times_out(serve, crawl, monkeypatch):
    monkeypatch.setattr(settings, "DOWNLOAD_TIMEOUT", 0.5)
    site = serve(HomePages({"/": ""}))
    site.gate.faults["/"] = endless(b"x", pause=0.05)
    assert "timed out" in crawl("websites", site, check=False).stderr


def test_limits_of_size_redirects_and_links_from_both_sides(serve, crawl):
    site = serve(HomePages())
    for name, size in (("/fits", 10_000_000), ("/large", 10_000_001)):
        site.pages[name] = "<p>".ljust(size)
    for count in (200, 201):
        site.pages[f"/links{count}"] = home_page("Kel", [f"{site.url}/to/{number}" for number in range(count)])
    site.gate.faults = {f"/hop{number}": redirect(f"/hop{number - 1}") for number in range(1, 7)} | {
        "/hop0": reply("<p>")
    }
    summary = crawl("websites", site, f"{site.url}/hop5", f"{site.url}/hop6")
    assert summary["first_lost"] == {"larger than 10 MB": f"{site.url}/large", "too many redirects": f"{site.url}/hop6"}
    assert (summary["pages"], summary["skipped"]) == (4, {"too many links": 1})
