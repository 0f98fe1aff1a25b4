"""Taking one typed value apart: a username, a handle with its server or tag, an address, or a profile's URL."""

import re
from typing import NamedTuple

from labeling.sites import readings
from labeling.sites.addresses import LONGEST_VALUE, tidy
from labeling.sites.handles import LONGEST_USERNAME, canonical, is_placeholder
from labeling.sites.members import profile_handle
from labeling.sites.readings import Dropped
from labeling.sites.table import site_named
from training.text.decoration import FRAMED, segments, visible
from training.text.scripts import is_native
from training.text.unchosen import MAILBOXES, PROVIDER, SERIAL, is_role

LONGEST_TEXT = 254  # of an e-mail address
LONG_NUMBER = re.compile("[0-9]{5}")
PARENT_ENDINGS = ("com", "example", "net", "org", "social", "town")  # of domains that give members subdomains
_UNDECORATED = re.compile(r"[\w.&-]+|[a-z ]+", re.ASCII)
_ENVELOPE = re.compile(r"[^<>]*<([^<>\s]+@[^<>\s]+)>")
_QUALIFIED = re.compile(
    r"""(?:mailto:|acct:|/?u/|[@\s])*(?P<local>.+?)
    (?: \s*\#(?P<tag>\d{4,6}|0)                                 # as on Discord and Battle.net
      | (?<!\s)(?:@|(?<!^live):)(?P<host>[\w-]+\.[\w.:()-]+)
      | (?<=\w{3})@(?P<machine>[\w-]{4,})                       # but not the @ that stands for a letter in m@ria
      | (?<!^www)(?<![.\s])\.(?P<parent>[a-z0-9-]{3,}\.(?:PARENTS))  # a subdomain
    )?""".replace("PARENTS", "|".join(PARENT_ENDINGS)),
    re.VERBOSE,
)
_DOT = r" dot | ?[(\[]dot[)\]] ?"
_OTHER_ADDRESS = re.compile(
    r"(?P<realm>[\w.-]{4,})\\(?P<login>[\w.-]{3,})"  # a Windows login
    r"|(?P<guest>[\w.-]+)_(?P<home>[a-z0-9-]+\.[a-z0-9.-]+)#ext#@.+"  # a guest of a Microsoft directory
    rf"|(?P<spelt>[\w.-]+)(?: at | ?[(\[]at[)\]] ?)(?P<host>[\w-]+(?:(?:\.|{_DOT})[\w-]+)+)"
)
# Names that git makes up from the machine's own.
MACHINE = re.compile(r".*\.(?:\(none\)|none|local|localdomain|lan|home|internal)")
_SECOND_LEVEL = frozenset(["ac", "co", "com", "edu", "go", "gov", "ne", "net", "or", "org"])


class Value(NamedTuple):
    """The parts of a value, all of which follow from `text`. An unusable value has only a `reason`.

    text     the whole in canonical form
    name     what its owner chose, undecorated. For `info@zorblat.example` that is `zorblat`
    domain   the server or mail domain
    tag      a discriminator, as in `shadow#1234`
    label    what follows the name after a bar or a dash, as in `ada | acme`
    generic  a role name, which identifies nobody
    mailbox  the name was taken from the domain, since a role stands before the @
    serial   the name is a number or an identifier that software assigned
    long_number  the name holds a number too long to be a year or a date
    native   the name is in a script other than Latin
    framed   the name is of the form `xx_ada_xx`
    """

    text: str = ""
    name: str = ""
    domain: str = ""
    tag: str = ""
    label: str = ""
    generic: bool = False
    mailbox: bool = False
    serial: bool = False
    long_number: bool = False
    native: bool = False
    framed: bool = False
    reason: str = ""


def parts_of(typed: str) -> Value:
    """The parts of a value as someone typed it. A plain username only goes into lower case."""
    if len(typed) > LONGEST_VALUE:
        return Value(reason=readings.TOO_LONG.reason)
    envelope = _ENVELOPE.fullmatch(typed.strip())
    text = visible(envelope[1] if envelope else typed)
    # `tidy` would take the first bracket off `[clan] name`.
    text = text if re.fullmatch(r"[^\[]*\w[^\[]*\[.*|[\[(].*[\])][^(]*\w.*|\(.*\).*\(.*", text) else tidy(text)
    if is_placeholder(text.lower()):
        return Value(reason=(readings.PLACEHOLDER if text or visible(typed) else readings.EMPTY).reason)
    handle = profile_handle(text) or text
    if isinstance(handle, Dropped):
        return Value(reason=handle.reason)
    value = _parts(_respelled(canonical(handle)))
    if len(value.name) > LONGEST_USERNAME or len(value.text) > LONGEST_TEXT:
        return Value(reason=readings.TOO_LONG.reason)
    return value if value.reason or value.text == canonical(typed) else parts_of(value.text)  # wrappings may be nested


def behind_prefix(value: Value) -> Value:
    """A labelled value read the other way round, as `acme | ada` must be."""
    behind = parts_of(value.label)
    return (
        value if behind.reason or behind.domain else behind._replace(text=value.text, tag=value.tag, label=value.name)
    )


def organisation(domain: str) -> str:
    """The label that tells whose a domain is: `acme` in `mail.acme.co.uk`."""
    labels = domain.partition(":")[0].split(".")[:-1]
    return labels[-2] if len(labels) > 1 and labels[-1] in _SECOND_LEVEL else labels[-1]


def _respelled(text: str) -> str:
    """Other ways to write `name` or `name@domain`, in the usual one."""
    site, colon, handle = text.partition(":")
    if colon and "." not in handle and handle.strip() and site.isalpha() and site_named(site):
        return handle.strip()
    if found := _OTHER_ADDRESS.fullmatch(text):
        name, domain = (
            found["login"] or found["guest"] or found["spelt"],
            found["realm"] or found["home"] or found["host"],
        )
        return f"{name}@{re.sub(_DOT, '.', domain)}"
    return text


def _parts(text: str) -> Value:
    found = _QUALIFIED.fullmatch(text)
    assert found
    local, tag, host, machine, parent = found.groups("")
    tag, host = tag if tag != "0" else "", (host or machine).rstrip(".").replace("googlemail.com", "gmail.com")
    if host:
        local = _without_plus_tag(local, host)
    text = local + (f"#{tag}" if tag else f"@{host}" if host else f".{parent}" if parent else "")
    domain = parent or (host if "." in host and not MACHINE.fullmatch(host) else "")
    name, *labels = [local] if _UNDECORATED.fullmatch(local) else segments(local) or [local]
    is_mailbox = bool(host or parent) and (name in MAILBOXES or is_placeholder(name))
    if is_mailbox and domain and not PROVIDER.fullmatch(domain):
        return Value(text, organisation(domain), domain, mailbox=True)
    if is_placeholder(name) and not is_mailbox:
        return Value(reason=readings.PLACEHOLDER.reason)
    generic = is_mailbox or is_role(name)
    marks = bool(SERIAL.fullmatch(name)), bool(LONG_NUMBER.search(name)), is_native(name), bool(FRAMED.fullmatch(name))
    return Value(text, name, domain, tag, " | ".join(labels), generic, False, *marks)


def _without_plus_tag(local: str, host: str) -> str:
    """GitHub and GitLab put the account's number before its name; everyone else lets a tag follow the name."""
    if host.startswith("users.noreply."):
        local = re.sub(r"^\d+-(?=.)" if "gitlab" in host else r"^\d+\+(?=.)", "", local)
    return local.partition("+")[0] or local
