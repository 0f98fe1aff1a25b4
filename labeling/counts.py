"""Counts as a person reads them."""


def counted(count: int, one: str, many: str = "") -> str:
    """The count with its noun, such as `1 link` or `2,400 links`. `many` is for an irregular plural."""
    return f"{count:,} {one if count == 1 else many or f'{one}s'}"
