"""The registries: where each is published, whom to credit, and how to read it."""

import csv
import io
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass

Entry = dict[str, str]


@dataclass(frozen=True)
class Registry:
    """A pinned release of a registry. `entries` yields, for each owner in its file, a value by site label."""

    name: str
    about: str
    credit: str
    terms: str
    url: str
    sha256: str
    entries: Callable[[bytes], Iterator[Entry]]

    @property
    def file_name(self) -> str:
        return self.url.rpartition("/")[2]


def _legislators(content: bytes) -> Iterator[Entry]:
    import yaml

    # A base loader leaves every value as text, so that a handle such as 007 or "no" stays one.
    for legislator in yaml.load(content, getattr(yaml, "CBaseLoader", yaml.BaseLoader)):
        yield {site: handle for site, handle in legislator["social"].items() if not site.endswith("_id")}


def _public_speakers(content: bytes) -> Iterator[Entry]:
    person, no_account = "3", ("existiert nicht", ".")
    for row in csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline=""), strict=True):
        if row["Kategorie"].strip() == person:
            urls = {site: row[f"SM_{site}URL"].strip() for site in ("X", "Facebook", "Youtube", "Instagram", "TikTok")}
            yield {site: url for site, url in urls.items() if url not in no_account}


def _brands(content: bytes) -> Iterator[Entry]:
    not_usernames = ("website", "youtube")  # "youtube" is the channel's id, beside "youtubeHandle"
    for brand in json.loads(content)["wikidata"].values():
        yield {site: value for site, value in brand.get("identities", {}).items() if site not in not_usernames}


REGISTRIES = {
    registry.name: registry
    for registry in (
        Registry(
            "congress",
            about="Official accounts of the members of the US Congress",
            credit="the @unitedstates project, congress-legislators",
            terms="CC0",
            url="https://raw.githubusercontent.com/unitedstates/congress-legislators/"
            "dfa9622263dd4c8d08636926e498f1845704d7eb/legislators-social-media.yaml",
            sha256="59fe9b8145f78aae01a2a02ee9146d4b9c5cf8f93b9e766f95baaae535913465",
            entries=_legislators,
        ),
        Registry(
            "dboes",
            about="Accounts of German politicians and journalists",
            credit="Schmidt, Merten and Münch, Datenbank Öffentlicher Sprecher, doi:10.17605/OSF.IO/SK6T5",
            terms="CC BY 4.0",
            url="https://raw.githubusercontent.com/Leibniz-HBI/DBoeS-data/"
            "6cd9f30f8f4b8bed5d911423ebcf9cd9d9848e11/data/komplett.csv",
            sha256="036241c81fc3b480dde47462616525ef6a9279ee2156fc96d9c596dd4fa80817",
            entries=_public_speakers,
        ),
        Registry(
            "brands",
            about="Official accounts of brands and organisations",
            credit="name-suggestion-index 9.0.20261121, from Wikidata",
            terms="BSD-3-Clause; Wikidata is CC0",
            url="https://cdn.jsdelivr.net/npm/name-suggestion-index@9.0.20261121/dist/wikidata/wikidata.min.json",
            sha256="b2410723b3c3f6912d7d8471ecb6a70bbc00f31cd4e3db76e16652f90a2ae9dd",
            entries=_brands,
        ),
    )
}
