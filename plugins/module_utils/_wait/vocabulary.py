"""What the words of a status mean, whichever controller wrote them: `ConfigError`, `NOT_READY`, `Scaling up`."""

from __future__ import annotations

import enum
import re
from functools import lru_cache


class Meaning(enum.Enum):
    TROUBLE = enum.auto()
    BUSY = enum.auto()
    DONE = enum.auto()
    # A word such as Paused or Active, which is good news for one kind and bad news for another.
    NEUTRAL = enum.auto()


_TROUBLE = """
    aborted backoff blocked broken canceled cancelled corrupted crash crashed critical degraded denied disconnected
    err error errored errors expired fail failed failing failure failures fatal faulted faulty incomplete inconclusive
    insufficient invalid lost misconfigured missing offline orphan orphaned red refused rejected stalled stuck timeout
    unable unknown unreachable unrecoverable unschedulable
"""
# These are listed, since a word such as Running, Serving or Replicating names a state that lasts.
_BUSY = """
    applying binding bootstrapping building cloning configuring connecting creating deleting deploying destroying
    downloading draining expanding importing initialising initializing installing issuing joining launching migrating
    modifying pausing pending preparing processing progress progressing provisioning queued rebooting reconciling
    reconfiguring recovering resizing restarting restoring resuming retrying rolling scaling starting stopping
    terminating uninstalling unpacking updating upgrading validating verifying waiting
"""
_DONE = """
    accepted admitted applied available bound complete completed configured connected created deployed established
    found healthy initialised initialized installed programmed provisioned ready reconciled registered resolved
    scheduled succeeded success successful synced synchronized valid
"""
_MEANINGS = {
    word: meaning
    for meaning, words in ((Meaning.TROUBLE, _TROUBLE), (Meaning.BUSY, _BUSY), (Meaning.DONE, _DONE))
    for word in words.split()
}
_PHRASES = {"up to date": "synced", "out of sync": "unsynced", "timed out": "timeout"}
_NEGATIONS = ("no", "non", "not", "without")
_WORD = re.compile("[A-Z]+(?![a-z])|[A-Z]?[a-z]+")


def words_of(text: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(text)]


@lru_cache(maxsize=1024)
def meaning_of(text: str) -> Meaning:
    """Trouble anywhere in the text decides. Otherwise its last telling word does, as in `UpgradingCompleted`."""
    spaced = " ".join(words_of(text))
    for phrase, word in _PHRASES.items():
        spaced = spaced.replace(phrase, word)
    found, negated = [Meaning.NEUTRAL], False
    for word in spaced.split():
        meaning = _MEANINGS.get(word)
        if word.startswith("un") and _MEANINGS.get(word[2:]) is Meaning.DONE:
            meaning = Meaning.TROUBLE
        if meaning and negated:
            meaning = Meaning.TROUBLE if meaning is Meaning.DONE else Meaning.DONE
        if meaning:
            found.append(meaning)
        negated = word in _NEGATIONS or (negated and not meaning)
    if Meaning.TROUBLE in found:
        return Meaning.TROUBLE
    # "Waiting for the Pods to be ready" is a sentence, and starts with its verb.
    return Meaning.BUSY if " " in text.strip() and found[1:2] == [Meaning.BUSY] else found[-1]
