"""The rule itself, with models whose weights are set by hand so that each case is exact."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest

from labeling.datasets.overlap import account_ids
from training.retraining.model_comparison import TrainedModel, compare


@dataclass
class Reader:
    """Reads the evidence out of a candidate's name, and trusts it more or less than it should."""

    trust: float = 1
    random_share: float = 0  # of the true pairs that it learned from

    def weights(self, pairs):
        evidence = np.array([float(pairs.names[name].partition("/")[0]) for name in pairs.candidates])
        return np.log2(self.random_share + (1 - self.random_share) * 2 ** (self.trust * evidence))


def people(first, count, bits=5):
    """A true and a false pair each, with calibrated evidence. At -5 bits, the true pair looks like the false one."""
    identity, label = np.repeat(np.arange(first, first + count), 2), np.tile([1, 0], count)
    evidence = np.random.default_rng(first).normal(np.where(label, bits, -5), np.sqrt(10 / np.log(2)))
    pairs = pd.DataFrame({"identity": identity, "candidate_identity": identity, "label": label, "priors": "x"})
    names = [f"{value:.3f}/{first + k}" for k, value in enumerate(evidence)]
    return pairs.assign(candidate=names, account=names, prior_accounts=[f"site:{owner}" for owner in identity])


def compared(old, before, new, *today, trained_on=None):
    accounts = np.empty(0, np.int64)
    fitted = TrainedModel(new, accounts if trained_on is None else account_ids(trained_on), pd.concat(today))
    return compare(TrainedModel(old, None if before is None else accounts, before), fitted, seed=0)


OLD = people(0, 1000)
RANDOM = people(10_000, 5000, bits=-5)
MISLED = Reader(random_share=0.5)


def test_a_slightly_different_model_passes():
    assert compared(Reader(), OLD, Reader(trust=0.95), OLD, people(1000, 500)).objection is None


def test_a_worse_model_is_refused_on_sound_links():
    assert "log loss goes from" in compared(Reader(), OLD, Reader(trust=0.3), OLD, people(1000, 500)).objection


def test_a_flood_of_random_links_cannot_outvote_the_old_ones():
    found = compared(Reader(), OLD, MISLED, OLD, RANDOM)
    assert (found.newcomers.vote, found.today.identities) == (False, 1000)
    assert "look random" in found.objection


@pytest.mark.parametrize(("bits", "refused"), [(5, False), (-5, True)])
def test_doubt_counts_against_a_model_only_if_the_new_links_look_random(bits, refused):
    found = compared(Reader(), OLD[:120], Reader(trust=0.8), OLD[:120], people(1000, 60, bits))
    assert not found.established.worse
    assert bool(found.objection) == refused


def test_one_odd_newcomer_does_not_stop_a_model():
    assert compared(Reader(), OLD[:120], Reader(trust=0.8), OLD[:120], people(1000, 1, bits=-50)).objection is None


def test_a_model_may_lose_a_little_on_the_past_to_serve_a_harder_population():
    harder = pd.concat([people(1000, 4500), people(10_000, 500, bits=-5)])
    found = compared(Reader(), OLD, Reader(random_share=0.1), OLD, harder)
    assert found.established.worse
    assert found.objection is None


def test_removing_bad_links_that_were_promoted_is_not_refused():
    found = compared(MISLED, pd.concat([OLD, RANDOM]), Reader(), OLD)
    assert found.established.worse
    assert found.objection is None


def test_identities_that_the_new_model_learned_from_do_not_count():
    assert compared(Reader(), OLD, Reader(), OLD[200:], trained_on=OLD[:200]).established.identities == 900
    assert "too few" in compared(Reader(), OLD, Reader(), OLD[1990:], trained_on=OLD[:1990]).objection


def test_an_imported_model_is_not_replaced_on_the_word_of_random_links():
    assert compared(Reader(), None, Reader(), OLD).objection is None
    assert "too few trustworthy" in compared(Reader(), None, MISLED, OLD, RANDOM).objection
