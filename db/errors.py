"""The error that every layer raises for a fault its user can mend."""

import re

# A path made of a URL has one slash after its scheme. Digits and a slash after a colon are a port.
_PASSWORD = re.compile(
    r"(?i)(\b(?:postgres|mysql|mariadb|jdbc)[\w+:]*:/+[^\s:/@]*:(?!\d+(?:/|\s|$))).*?@(?=[^\s@]*(?:\s|$))"
    r"|(\b[a-z][\w+]*:/+[^\s:/@]*:)[^\s/]*@"
    r"|(password\s*=\s*)(?:\\?'[^']*'|[^\s&]+)"
)


def without_passwords(text: str) -> str:
    """The text with the password of every URL or connection string masked."""
    return _PASSWORD.sub(lambda found: f"{found[3]}***" if found[3] else f"{found[1] or found[2]}***@", text)


class MobiusError(ValueError):
    """Carries one line that names the input, the fault and the remedy."""

    def __init__(self, message: str) -> None:
        super().__init__(without_passwords(message))
