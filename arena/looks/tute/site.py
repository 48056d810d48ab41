"""Tute on the site, and what a player is offered on their turn."""

from arena.games import DECK, SUITS, TuteView, suit_of
from arena.games.tute import STRENGTH, TuteVariant, winning_position
from arena.looks.tute import coaching, narration, rules_examples, table
from arena.site.i18n import _, ngettext
from arena.site.looks import Call, Looks, Question
from arena.site.wording import suit_name, the_card


def _terms(variant: TuteVariant) -> list[str]:
    hands = ngettext("to %(num)s hand", "to %(num)s hands", variant.target)
    return [hands] + [_("relaxed")] * variant.relaxed


def _word_name(word: str) -> str:
    return _("cante in %(suit)s", suit=suit_name(word[-1])) if word.startswith("cante-") else word


def _button(view: TuteView, word: str) -> Call:
    if word == "cambio":
        assert view.face_up is not None
        return Call(word, "Cambio", _("take %(card)s", card=the_card(view.face_up)), "x")
    if word == "tute":
        return Call(word, _("Sing tute"), _("wins the hand"), "t", is_declaration=True)
    points = 40 if word[-1] == view.trump else 20
    label = _("Sing %(points)s in %(suit)s", points=points, suit=suit_name(word[-1]))
    return Call(word, label, "", word[-1], is_declaration=True)


def _questions(view: TuteView) -> dict[str, Question]:
    if not any(word == "tute" or word.startswith("cante-") for word in view.legal_actions):
        return {}
    unsung = Question(_("You can sing first. Lead without singing?"), _("Lead anyway"))
    return {card: unsung for card in view.legal_actions if card in DECK}


def _duty(view: TuteView) -> str:
    legal = [action for action in view.legal_actions if action in DECK]
    led = suit_of(view.trick[0])
    winning = the_card(view.trick[winning_position(view.trick, view.trump)])
    if suit_of(legal[0]) != led:
        return _("You have no %(suit)s, so you must win with a trump.", suit=suit_name(led))
    if len(legal) < sum(suit_of(card) == led for card in view.cards):
        return _("You must follow suit and beat %(card)s.", card=winning)
    return _("You must follow suit: %(suit)s.", suit=suit_name(led))


LOOKS = Looks(
    terms=_terms,
    examples=rules_examples,
    narrate_deal=narration.deal,
    narrate_action=narration.action,
    word_name=_word_name,
    card_order=lambda card: (SUITS.index(suit_of(card)), -STRENGTH[card]),
    keeps_tricks=False,
    speech=table.speech,
    marks=table.marks,
    calls=table.calls,
    button=_button,
    questions=_questions,
    duty=_duty,
    why_costly=coaching.why,
    tally=table.tally,
)
