"""Taking a column of typed values apart. Arrow reads the plain usernames and addresses, and Python only the rest."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from labeling.sites.handles import PLACEHOLDER
from labeling.sites.table import SITES
from training.runtime.workers import spans, threads
from training.text.decoration import FRAMED
from training.text.parts import LONG_NUMBER, MACHINE, PARENT_ENDINGS, Value, behind_prefix, parts_of
from training.text.unchosen import MAILBOXES, ROLE_PHRASE, ROLES, SERIAL

FEWEST_PREFIXED, PREFIXED_SHARE = 5, 0.05
VALUES_PER_CHUNK = 200_000
_WORD = "[a-z0-9_-]{1,32}"  # three of them are never too long
_PLAIN = rf"[a-z0-9_][a-z0-9_-]{{0,31}}(?:(?:\.{_WORD}){{1,2}}|(?: [a-z]{{1,20}}){{1,3}})?"
_ENDINGS = {*PARENT_ENDINGS, *(host.rpartition(".")[2] for site in SITES.values() for host in site.named_hosts)}
_ADDRESS = rf"{_WORD}(?:\.{_WORD}){{0,2}}@{_WORD}(?:\.{_WORD}){{0,2}}\.[a-z]{{2,12}}"
_SPECIAL = (
    rf"{PLACEHOLDER.pattern}|{ROLE_PHRASE.pattern}|{FRAMED.pattern}|[^.@]+\.[^.@]+\.(?:{'|'.join(sorted(_ENDINGS))})"
)
_SPECIAL_DOMAIN = rf"{MACHINE.pattern}|.*googlemail\.com.*|users\.noreply\..*"


def read_values(typed: "pd.Series[str]") -> pd.DataFrame:
    """A column for each field of `Value`, under the same index.

    Where many values begin alike before a bar, as in `acme | ada`, that is the list's prefix and the name follows it.
    """
    texts = pa.array(typed, pa.large_string())
    parts = [texts[start:stop] for start, stop in spans(len(texts), VALUES_PER_CHUNK)] or [texts]
    values: pd.DataFrame = (
        pa.concat_tables(threads(lambda _, part: value_table(part), None, parts)).combine_chunks().to_pandas()
    )
    labelled = values[(values["label"] != "") & (values["domain"] == "")]
    labels = labelled.groupby("name")["label"].transform("nunique")
    prefixed = labelled[labels >= max(FEWEST_PREFIXED, PREFIXED_SHARE * labelled["text"].nunique())]
    if len(prefixed):
        turned = [behind_prefix(Value(*row)) for row in prefixed.itertuples(index=False)]
        values.loc[prefixed.index] = pd.DataFrame(turned, prefixed.index)
    return values.set_axis(typed.index)


def value_table(typed: pa.Array) -> pa.Table:
    """`parts_of` for each text."""
    typed = (typed.combine_chunks() if isinstance(typed, pa.ChunkedArray) else typed).fill_null("")
    name = text = pc.ascii_lower(typed)
    domain = blank = pa.repeat(pa.scalar("", text.type), len(text))
    ordinary = ~_is(text, _SPECIAL)
    plain = ordinary & _is(text, _PLAIN) & ~_among(text, ROLES)
    if (addresses := _is(text, _ADDRESS)).any():
        halves = pc.split_pattern(text.filter(addresses), "@")
        local, host = pc.list_element(halves, 0), pc.list_element(halves, 1)
        special = ~ordinary[addresses] | _is(local, _SPECIAL) | _is(host, _SPECIAL_DOMAIN)
        plain[addresses] = ~special & ~_among(local, MAILBOXES)
        name, domain = pc.replace_with_mask(text, addresses, local), pc.replace_with_mask(blank, addresses, host)
    never = pa.repeat(False, len(text))
    serial, long_number = pa.array(_is(name, SERIAL.pattern)), pc.match_substring_regex(name, LONG_NUMBER.pattern)
    columns = [text, name, domain, blank, blank, never, never, serial, long_number, never, never, blank]
    if not plain.all():
        others = typed.filter(~plain).dictionary_encode()
        read = zip(*map(parts_of, others.dictionary.to_pylist()), strict=True)
        columns = [
            pc.replace_with_mask(column, ~plain, pa.array(parts, column.type).take(others.indices))
            for column, parts in zip(columns, read, strict=True)
        ]
    return pa.table(columns, names=Value._fields)


def unusual(texts: pa.Array) -> NDArray[np.bool_]:
    """Which lower-case texts may be more than a chosen name, and so need `value_table`."""
    special = f"{_SPECIAL}|{SERIAL.pattern}|.*{LONG_NUMBER.pattern}.*"
    return ~_is(texts, _PLAIN) | _is(texts, special) | _among(texts, ROLES)


def _is(texts: pa.Array, pattern: str) -> NDArray[np.bool_]:
    return np.array(pc.match_substring_regex(texts, f"^(?:{pattern})$"))


def _among(texts: pa.Array, words: frozenset[str]) -> NDArray[np.bool_]:
    return np.array(pc.is_in(texts, pa.array(words, texts.type)))
