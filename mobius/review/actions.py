"""What the page may ask of a session, and what it is told in return."""

from collections.abc import Sequence
from typing import Any

from mobius import MobiusError
from mobius.review.cards import card, next_question, progress
from mobius.review.people_search import People
from mobius.review.session import Session


class Actions:
    """Each action first takes in what another program may have saved."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._people: People | None = None

    def run(self, action: str, keys: Sequence[str] = (), text: str = "") -> dict[str, Any]:
        """Do one of state, answer, undo, people, split and finish. All but `people` return the state after it."""
        session, done = self._session, ""
        session.follow_file()
        if action == "people":
            return self._everyone().found(text)
        if action == "answer":
            done = self._answer(keys, text)
        elif action == "split":
            done = self._split(keys)
        elif action == "undo" and not session.notice:
            done = f"Undone: {words}" if (words := session.undo()) else "There is nothing to undo"
        elif action == "finish":
            session.complete()
        notice, session.notice = session.notice, ""
        return {
            "file": session.saved.path.resolve().name,
            "question": next_question(session),
            "progress": progress(session),
            "can_undo": any(step.words for step in session.steps),
            "done": done,
            "notice": notice,
            "obstacle": session.saved.obstacle(),
        }

    def _answer(self, keys: Sequence[str], verdict: str) -> str:
        """A yes is for one link. What it rules out needs no verdict, and in `resolve` the others may be right too."""
        session = self._session
        if verdict not in ("yes", "no", "unsure") or not keys or (verdict == "yes" and len(keys) > 1):
            raise MobiusError("An answer is a yes to one candidate, or a no or an unsure to all of them.")
        if not session.are_open(keys):
            session.notice += " That question had been settled meanwhile, so the earlier answer stands."
            return ""
        left, right = self._labels(keys[0])
        pair = f"{left} and {right}" + (f" (and {len(keys) - 1} more)" if len(keys) > 1 else "")
        words = {"yes": "Same person", "no": "Different people", "unsure": "Unsure"}[verdict] + f": {pair}"
        session.answer(dict.fromkeys(keys, verdict), words)
        return words

    def _split(self, keys: Sequence[str]) -> str:
        """The keys are of members in a result of `resolve`, and of one link in a result of `match`."""
        session = self._session
        if session.result.members is not None:
            words = f"Split off {len(keys)} account{'s' * (len(keys) > 1)}"
            session.split(keys, words)
        elif len(keys) == 1 and session.verdicts_of(keys):
            words = "Different people: {} and {}".format(*self._labels(keys[0]))
            session.answer({keys[0]: "no"}, words)
        else:
            raise MobiusError("That link is no longer in the result. Search again.")
        return words

    def _labels(self, key: str) -> list[str]:
        """The two members of a link, isolated so that right-to-left text does not reorder the words around it."""
        saved = self._session.saved
        link = saved.link(saved.rows_of([key]).index[0])
        return [f"\u2068{card(link, prefix)['label']}\u2069" for prefix in ("left_", "right_")]

    def _everyone(self) -> People:
        result = self._session.up_to_date()
        if self._people is None or self._people.result is not result:
            self._people = People(result)
        return self._people
