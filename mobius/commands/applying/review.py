"""The review command."""

from pathlib import Path
from typing import Annotated

import typer

from labeling.counts import counted
from mobius.terminal import say, tell

app = typer.Typer()


@app.command()
def review(
    result: Annotated[Path, typer.Argument(metavar="RESULT", help="A file or folder that match or resolve wrote.")],
    port: Annotated[
        int, typer.Option(metavar="N", min=0, max=65535, show_default=False, help="The port. [default: a free one]")
    ] = 0,
    no_open: Annotated[bool, typer.Option("--no-open", help="Only print the address.")] = False,
) -> None:
    """Answer the doubtful links of a result in a browser.

    The page is served to this computer only, under an address with a secret in it. Each answer goes straight into
    RESULT. Stop with Finish on the page or with Ctrl-C, and the result is up to date.

    \b
    Examples:
      mobius review people.xlsx
      mobius review matches.csv --port 8765 --no-open
    """
    import threading
    import webbrowser

    from mobius.review.cards import progress
    from mobius.review.server import serve
    from mobius.review.session import Session

    def announce(address: str) -> None:
        say(address)
        tell(f"{counted(progress(session)['open'], 'open question')}. Stop with Finish on that page, or Ctrl-C.")
        if not no_open:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    session = Session(result)
    serve(session, port, announce)
    tell(f"{result} is up to date, with {counted(progress(session)['open'], 'open question')}.")
