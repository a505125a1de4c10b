"""Which faults are real, when a program was followed down both sides of conditions that could not be decided.

Some combinations of branches never happen: a flag that we could not read may well pick the right one.
So a fault stands only if no other side of those conditions, a rival, gets the same thing right.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace

from headlint.sites import Assumption, Family, Head, Loss, TrainingSite, Use


def is_certain(site: TrainingSite, code: str, codes_by_site: Mapping[TrainingSite, set[str]]) -> bool:
    if not site.assumptions:
        return True
    blameless = [*(other for other, codes in codes_by_site.items() if code not in codes), *_unread_losses(site)]
    rivals = [rival for rival in blameless if _disputed(rival, site)]
    # Where this model is right with another loss, and this loss with another model, the two may never be paired.
    judged = [rival for rival in rivals if rival.loss is None or rival.loss.family is not Family.OTHER]
    pairings = {(_same_layer(site.head, rival.head), _kind(site.loss) == _kind(rival.loss)) for rival in judged}
    return not pairings >= {(True, False), (False, True)} and not any(_excuses(rival, site) for rival in rivals)


def may_be_ruled_out_by_labels(site: TrainingSite, code: str, codes_by_site: Mapping[TrainingSite, set[str]]) -> bool:
    """Whether a test of the data, such as `if len(classes) == 2`, has another side that suits the same labels."""
    places = {labels.place for labels in site.labels}
    return any(
        code not in codes
        and any(labels.place in places for labels in rival.labels)
        and not all(own.selects for own in _disputed(rival, site))
        for rival, codes in codes_by_site.items()
    )


def use_is_certain(use: Use, site: TrainingSite) -> bool:
    """A use under a condition of its own may be guarded against this very model, as in `if out.shape[1] > 1`."""
    return all(own in site.assumptions or own.holds == own.default for own in use.assumptions)


def _unread_losses(site: TrainingSite) -> Iterator[TrainingSite]:
    """The sites that there may be, where the same output goes to code that we cannot read."""
    for use in site.uses:
        if use.is_handed_over:
            yield replace(site, head=use.head, loss=None, assumptions=use.assumptions)


def _disputed(rival: TrainingSite, site: TrainingSite) -> list[Assumption]:
    """The site's assumptions that the rival contradicts, unless they all hold by default."""
    sides = {assumption.condition: assumption.holds for assumption in rival.assumptions}
    disputed = [own for own in site.assumptions if sides.get(own.condition, own.holds) != own.holds]
    return [] if all(map(_by_default, disputed)) else disputed


def _excuses(rival: TrainingSite, site: TrainingSite) -> bool:
    disputed = _disputed(rival, site)
    same_loss = _kind(site.loss) == _kind(rival.loss)
    same_steps = _activations(site.head) == _activations(rival.head)
    # One class may make two models, as in `Net(raw=True)` and `Net(raw=False)`.
    is_variant = site.model is not rival.model and same_loss and not same_steps
    if _same_layer(site.head, rival.head) and not (is_variant and all(own.selects for own in disputed)):
        # One condition that picks both the activation and the loss leaves each side to answer for itself.
        return same_loss or same_steps or len(disputed) > 1
    # Among models that a user selects, a faulty one is a finding. A test of the data's size selects nothing.
    return same_loss and site.place is rival.place and not all(own.selects for own in disputed)


def _by_default(assumption: Assumption) -> bool:
    """An `except` is no option: it runs whenever the `try` proves to be wrong."""
    return assumption.selects and assumption.holds == assumption.default


def _same_layer(a: Head | None, b: Head | None) -> bool:
    return (a and a.layer) is (b and b.layer)


def _activations(head: Head | None) -> list[str]:
    return [step.name for step in head.activations] if head else []


def _kind(loss: Loss | None) -> object:
    return loss and (loss.family, loss.takes)
