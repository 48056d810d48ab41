"""Truco on the site, and what a player is offered on their turn."""

from arena.games import TrucoView, get_variant
from arena.games.truco import DUEL_FALTA, STRENGTH, TrucoVariant, duels_of
from arena.games.truco.envido import accepted_worth
from arena.looks.truco import coaching, faces, narration, rules_examples, table
from arena.site.i18n import _, ngettext
from arena.site.looks import Call, Looks, Question
from arena.site.wording import call_name

_RAISES = {"truco": 2, "retruco": 3, "vale-cuatro": 4}


def _terms(variant: TrucoVariant) -> list[str]:
    options = [_("with flor")] * variant.flor + [_("with señas")] * variant.senas
    return [_("to %(target)s", target=variant.target), *options]


def _button(view: TrucoView, word: str) -> Call:
    label, key = call_name(word).capitalize(), "t" if word in _RAISES else word[0]
    return Call(word, label, _hint(view, word), key, is_side_bet=word.endswith("envido"))


def _hint(view: TrucoView, word: str) -> str:
    if word in _RAISES or word == "quiero":
        return _("play for %(points)s", points=_RAISES.get(word, view.accept_worth))
    if word == "no-quiero":
        return _("give %(points)s", points=view.refuse_worth)
    if word == "mazo":
        return _("fold, give %(points)s", points=view.stake)
    if word == "paso":
        return _("ask partner")
    falta = _leader_lacks(view) if view.duel is None else DUEL_FALTA
    return _("bet %(points)s", points=accepted_worth((*view.envido_chain, word), falta))


def _leader_lacks(view: TrucoView) -> int:
    return get_variant(view.variant).target - max(view.score)


def _questions(view: TrucoView) -> dict[str, Question]:
    legal, questions = view.legal_actions, {}
    if "mazo" in legal:
        text = ngettext(
            "Fold, and give %(num)s point?", "Fold, and give %(num)s points?", view.stake
        )
        questions["mazo"] = Question(text, _("Yes, fold"))
    if view.duel is not None and _leader_lacks(view) > DUEL_FALTA:
        return questions
    if "falta-envido" in legal:
        text = _("A falta envido can decide the match. Call it?")
        questions["falta-envido"] = Question(text, _("Yes, call it"))
    if "quiero" in legal and view.call == "falta-envido":
        text = _("A falta envido can decide the match. Accept it?")
        questions["quiero"] = Question(text, _("Yes, accept"))
    return questions


LOOKS = Looks(
    terms=_terms,
    examples=rules_examples,
    narrate_deal=narration.deal,
    narrate_action=narration.action,
    word_name=call_name,
    card_order=lambda card: (-STRENGTH[card], card),
    keeps_tricks=True,
    contests=lambda view: [(duel, len(duel.in_play)) for duel in duels_of(view)],
    mano=lambda view: view.mano,
    speech=table.speech,
    marks=table.marks,
    calls=table.calls,
    button=_button,
    questions=_questions,
    duty=lambda view: _("Answer the call before you play a card."),
    why_costly=coaching.why,
    has_side_bets=True,
    awaited=table.awaited,
    drawings={"matchsticks": table.matchsticks, "signs_of": faces.signs_of},
)
