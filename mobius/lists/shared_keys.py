"""Links that a shared key, such as a member number or an e-mail address, settles."""

import logging

import pandas as pd

from labeling.sites import is_placeholder, plain_text
from mobius import MobiusError
from mobius.lists.columns import named_column
from mobius.lists.members import Members, text_of

log = logging.getLogger(__name__)


def key_columns(rule: str) -> tuple[str, str]:
    """The two columns in LEFT=RIGHT. One name alone stands for both."""
    left, equals, right = rule.partition("=")
    if not left.strip() or (equals and not right.strip()):
        raise MobiusError(f"--same-if {rule!r} does not name two columns. Write it as in --same-if Email=Mail.")
    return left, right or left


def keyed_links(left: Members, right: Members, rule: str, many_to_one: bool) -> pd.DataFrame:
    """The owners (left, right) whose keys are equal, with `why`. A key that points two ways settles nothing."""
    names = [
        named_column(side.frame, side.source, name) for side, name in zip((left, right), key_columns(rule), strict=True)
    ]
    left_keys, right_keys = _keys(left, names[0]), _keys(right, names[1])
    common = left_keys["key"][left_keys["key"].isin(right_keys["key"])].nunique()
    if not many_to_one:
        left_keys = left_keys.drop_duplicates("key", keep=False)
    equal = left_keys.merge(right_keys.drop_duplicates("key", keep=False), on="key")
    links = equal[["left", "right"]].drop_duplicates()
    links = links[~(links.duplicated("left", keep=False) | (links.duplicated("right", keep=False) & (not many_to_one)))]

    if not common:
        log.warning("--same-if %s settled nothing: the two columns have no value in common.", rule)
    elif unused := common - equal.merge(links)["key"].nunique():
        log.warning("--same-if %s: %s values point to several members, and were not used.", rule, f"{unused:,}")
    return links.assign(why=f"same {names[0]}")


def _keys(members: Members, column: str) -> pd.DataFrame:
    keys = [plain_text(value).removeprefix("mailto:") for value in text_of(members.frame[column]).tolist()]
    frame = pd.DataFrame({members.side: members.owners, "key": pd.array(keys, "str")})
    return frame[[bool(key.strip("0 +-.()")) and not is_placeholder(key) for key in keys]].drop_duplicates()
