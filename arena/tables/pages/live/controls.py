"""What a player is offered on their turn: calls, and a word on which cards may be played."""

from msgspec import Struct

from arena.games import DECK, TrucoView, TuteView, View, get_variant, suit_of
from arena.games.truco.envido import accepted_worth
from arena.games.tute.tricks import winning_position
from arena.site.i18n import _, ngettext
from arena.site.wording import call_name, suit_name, the_card

_KEYS = {
    "quiero": "q",
    "no-quiero": "n",
    "paso": "p",
    "envido": "e",
    "real-envido": "r",
    "falta-envido": "f",
    "truco": "t",
    "retruco": "t",
    "vale-cuatro": "t",
    "mazo": "m",
    "cante-o": "o",
    "cante-c": "c",
    "cante-e": "e",
    "cante-b": "b",
    "tute": "t",
    "cambio": "x",
}


class Question(Struct, frozen=True):
    """What is asked before a move that nobody should make by accident."""

    text: str
    yes: str


class Call(Struct, frozen=True):
    action: str
    label: str
    hint: str
    key: str

    @property
    def is_declaration(self) -> bool:
        return self.action == "tute" or self.action.startswith("cante-")

    @property
    def is_envido(self) -> bool:
        return self.action.endswith("envido")


def calls_for(view: View) -> list[Call]:
    words = [action for action in view.legal_actions if action not in DECK]
    return [Call(word, _label(word, view), _hint(word, view), _KEYS[word]) for word in words]


def questions_for(view: View) -> dict[str, Question]:
    """By action, for those that fold, stake the match or pass over a cante."""
    legal, questions = view.legal_actions, {}
    if any(word == "tute" or word.startswith("cante-") for word in legal):
        unsung = Question(_("You can sing first. Lead without singing?"), _("Lead anyway"))
        questions = {card: unsung for card in legal if card in DECK}
    if not isinstance(view, TrucoView):
        return questions
    if "mazo" in legal:
        text = ngettext(
            "Fold, and give %(num)s point?", "Fold, and give %(num)s points?", view.stake
        )
        questions["mazo"] = Question(text, _("Yes, fold"))
    if "falta-envido" in legal:
        text = _("A falta envido can decide the match. Call it?")
        questions["falta-envido"] = Question(text, _("Yes, call it"))
    if "quiero" in legal and view.call == "falta-envido":
        text = _("A falta envido can decide the match. Accept it?")
        questions["quiero"] = Question(text, _("Yes, accept"))
    return questions


def duty_of(view: View) -> str | None:
    """Why some of the player's cards cannot be played now, if it is their turn and some cannot."""
    legal = [action for action in view.legal_actions if action in DECK]
    if not view.legal_actions or len(legal) == len(view.cards):
        return None
    if not isinstance(view, TuteView):
        return _("Answer the call before you play a card.")
    led = suit_of(view.trick[0])
    winning = the_card(view.trick[winning_position(view.trick, view.trump)])
    if suit_of(legal[0]) != led:
        return _("You have no %(suit)s, so you must win with a trump.", suit=suit_name(led))
    if len(legal) < sum(suit_of(card) == led for card in view.cards):
        return _("You must follow suit and beat %(card)s.", card=winning)
    return _("You must follow suit: %(suit)s.", suit=suit_name(led))


def _label(word: str, view: View) -> str:
    if isinstance(view, TuteView) and word.startswith("cante-"):
        points = 40 if word[-1] == view.trump else 20
        return _("Sing %(points)s in %(suit)s", points=points, suit=suit_name(word[-1]))
    if word == "tute":
        return _("Sing tute")
    return call_name(word).capitalize()


def _hint(word: str, view: View) -> str:
    if isinstance(view, TuteView):
        if word == "cambio" and view.face_up is not None:
            return _("take %(card)s", card=the_card(view.face_up))
        return _("wins the hand") if word == "tute" else ""
    assert isinstance(view, TrucoView)
    stakes = {"truco": 2, "retruco": 3, "vale-cuatro": 4, "quiero": view.accept_worth}
    if word in stakes:
        return _("play for %(points)s", points=stakes[word])
    if word == "no-quiero":
        return _("give %(points)s", points=view.refuse_worth)
    if word == "mazo":
        return _("fold, give %(points)s", points=view.stake)
    if word == "paso":
        return _("ask partner")
    falta = get_variant(view.variant).target - max(view.score)
    return _("bet %(points)s", points=accepted_worth((*view.envido_chain, word), falta))
