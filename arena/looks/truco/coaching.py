"""Why a move of Truco was a mistake, from what its seat could see.

Much of the game is a matter of style, and a bot's values for moves that it never makes are rough.
So there are words only for what any good player would fault, and nothing else is marked.
"""

from arena.games import DECK, TrucoView, get_variant
from arena.games.truco import DUEL_FALTA, STRENGTH
from arena.games.truco.envido import ENVIDO_CALLS, accepted_worth, refused_worth
from arena.looks.truco.prospects import BRAVA, Prospects
from arena.site.i18n import _, listed, ngettext
from arena.site.wording import call_name, the_card
from arena.workshop.reviewing import Mistake

_RAISES = {"truco": 2, "retruco": 3, "vale-cuatro": 4}
_POOR_COUNT, _FAIR_COUNT, _GOOD_COUNT, _HIGH_COUNT, _BEST_COUNT = 21, 26, 27, 31, 33
_SMALL_BET = 3


def why(mistake: Mistake) -> list[str]:
    view, played, better = mistake.view, mistake.played, mistake.better
    assert isinstance(view, TrucoView)
    hand = Prospects(view)
    if played == "no-quiero" and view.refuse_worth >= hand.rivals_need:
        return [
            _("You refused the %(call)s, and that gave the match away.", call=_call(view)),
            _("There was nothing more to lose by accepting."),
        ]
    if view.call in ENVIDO_CALLS or played in ENVIDO_CALLS or better in ENVIDO_CALLS:
        fault = _envido_fault(hand, played, better)
        return [_envido_move(view, played), fault] if fault else []
    if played in DECK and better in DECK:
        return [fault] if (fault := _card_fault(hand, played, better)) else []
    fault = _truco_fault(hand, played, better)
    return [_truco_move(hand, played, better), *_standing(hand), fault] if fault else []


def _call(view: TrucoView) -> str:
    return call_name(view.call or "")


def _points(number: int) -> str:
    return ngettext("%(num)s point", "%(num)s points", number)


def _envido_move(view: TrucoView, played: str) -> str:
    count = str(view.envido_count)
    if view.seat == view.mano:
        count = _("%(count)s as mano", count=count)
    if played in ENVIDO_CALLS:
        return _("You called %(call)s holding %(count)s.", call=call_name(played), count=count)
    if view.call in ENVIDO_CALLS:
        facts = {"call": _call(view), "count": count}
        if played == "no-quiero":
            return _("You refused the %(call)s holding %(count)s.", **facts)
        if played == "quiero":
            return _("You accepted the %(call)s holding %(count)s.", **facts)
        return _("You left the %(call)s to your partner, holding %(count)s.", **facts)
    if view.call is not None:
        return _("You held %(count)s, and answered the truco without calling envido.", count=count)
    if played == "truco":
        return _("You held %(count)s, and called truco without calling envido.", count=count)
    if played == "mazo":
        return _("You held %(count)s, and folded without calling envido.", count=count)
    return _("You held %(count)s, and played a card without calling envido.", count=count)


def _worth(view: TrucoView, word: str) -> int:
    falta = get_variant(view.variant).target - max(view.score) if view.duel is None else DUEL_FALTA
    return accepted_worth((*view.envido_chain, word), falta)


def _envido_fault(hand: Prospects, played: str, better: str) -> str:
    view, count = hand.view, hand.view.envido_count or 0
    if better == "falta-envido" and hand.need <= _worth(view, better) <= min(
        2, hand.rivals_need - 1
    ):
        text = _(
            "You needed only %(points)s, so a falta envido could win the match and risked no more.",
            points=_points(hand.need),
        )
        return text if count >= _POOR_COUNT else ""
    if played in ENVIDO_CALLS:
        worth = _worth(view, played)
        # A small bluff is part of the game.
        is_rash = worth > _SMALL_BET and count < _GOOD_COUNT
        if not is_rash or (better in ENVIDO_CALLS and _worth(view, better) >= worth):
            return ""
        gain = _points(refused_worth((*view.envido_chain, played)))
        if worth >= hand.rivals_need:
            return _("That staked the match on it, to win %(gain)s if they refused.", gain=gain)
        return _(
            "That risked %(worth)s against a better count, to win %(gain)s if they refused.",
            worth=_points(worth),
            gain=gain,
        )
    if better in ("no-quiero", "paso"):
        if count >= (_GOOD_COUNT if view.accept_worth > _SMALL_BET else _POOR_COUNT):
            return ""
        return _unasked_partner() if better == "paso" else _price_of_accepting(hand)
    if played == "no-quiero" and better == "quiero" and count < _HIGH_COUNT:
        enough = _GOOD_COUNT if view.accept_worth > _SMALL_BET else _FAIR_COUNT
        is_huge = view.accept_worth > 2 * _SMALL_BET
        return _price_of_refusing(hand) if count >= enough and not is_huge else ""
    if count >= _HIGH_COUNT:
        is_timid = played == "quiero"
        return (
            f"{_what_beats(view)} {_('It was worth raising.')}" if is_timid else _what_beats(view)
        )
    if count >= _GOOD_COUNT and view.call not in ENVIDO_CALLS:
        return _("A count like that beats most hands, and it earns nothing unless somebody calls.")
    return ""


def _what_beats(view: TrucoView) -> str:
    if view.seat != view.mano:
        return _("Very few hands can match that.")
    if view.envido_count == _BEST_COUNT:
        return _("Nothing beats that.")
    higher = (view.envido_count or 0) + 1
    return _("It takes %(count)s to beat that, and very few hands have it.", count=higher)


def _unasked_partner() -> str:
    return _("Your partner might have had more, and you could have left the answer to them.")


def _price_of_refusing(hand: Prospects) -> str:
    worth, given = hand.view.accept_worth, hand.view.refuse_worth
    if worth >= hand.need:
        return _("Winning it would have won you the match, which was worth the risk.")
    odds = 2 * worth // max(worth - given, 1)
    if worth >= hand.rivals_need or odds <= 2:
        return _("That was good enough to play for %(worth)s.", worth=worth)
    return _(
        "Refusing gave away %(given)s for certain. "
        "Playing for %(worth)s pays if you win just one time in %(odds)s.",
        given=_points(given),
        worth=worth,
        odds=odds,
    )


def _price_of_accepting(hand: Prospects) -> str:
    given = _points(hand.view.refuse_worth)
    if hand.view.accept_worth >= hand.rivals_need:
        return _("That staked the match on it, when refusing cost only %(given)s.", given=given)
    return _(
        "That was too little to play for %(worth)s, when refusing cost only %(given)s.",
        worth=hand.view.accept_worth,
        given=given,
    )


def _truco_move(hand: Prospects, played: str, better: str) -> str:
    view = hand.view
    if played == "mazo":
        if view.stake >= hand.rivals_need:
            return _("You folded, and that gave the match away.")
        return _("You folded, and gave away %(given)s.", given=_points(view.stake))
    if played in _RAISES:
        return _("You called %(call)s.", call=call_name(played))
    if played == "no-quiero":
        return _("You refused the %(call)s.", call=_call(view))
    if played == "quiero":
        return _("You accepted the %(call)s.", call=_call(view))
    if played == "paso":
        return _("You left the %(call)s to your partner.", call=_call(view))
    return _("You played on without calling %(call)s.", call=call_name(better))


def _truco_fault(hand: Prospects, played: str, better: str) -> str:
    if better == "mazo":
        return ""
    if played in _RAISES:
        return _rash_raise(hand, _RAISES[played])
    if better in _RAISES:
        return _missed_raise(hand, better)
    if better == "paso":
        return _unasked_partner() if hand.is_weak or hand.is_lost else ""
    if better == "no-quiero":
        if hand.is_lost:
            return _("That hand was already lost.")
        return _price_of_accepting(hand) if hand.is_weak else ""
    if hand.is_sure:
        return _("You could not lose that hand.")
    if played == "no-quiero":
        return "" if hand.is_weak or hand.is_lost else _price_of_refusing(hand)
    if played != "mazo" or hand.is_lost:
        return ""
    if hand.view.stake >= hand.rivals_need or (hand.takers and not hand.is_weak):
        return _("Playing on would have cost nothing more, and might have won.")
    return _("Those cards were well worth playing.") if hand.is_strong else ""


def _missed_raise(hand: Prospects, word: str) -> str:
    call, worth = call_name(word), _RAISES[word]
    if hand.is_sure:
        return _("You could not lose that hand, so the %(call)s risked nothing.", call=call)
    if worth - 1 >= hand.rivals_need and hand.view.call is None:
        return _("Losing the hand lost the match anyway, so the %(call)s was free.", call=call)
    if hand.is_strong and hand.takers and hand.view.call is None:
        return _("That was good enough to play for %(worth)s.", worth=worth)
    return ""


def _rash_raise(hand: Prospects, worth: int) -> str:
    if hand.need < worth <= hand.rivals_need and not hand.is_sure:
        return _(
            "The hand was already worth all that you needed, so a higher stake helped only them."
        )
    if not (hand.is_weak or hand.is_lost):
        return ""
    if worth >= hand.rivals_need > worth - 1:
        return _("That staked the match on a bluff.")
    # A plain truco with nothing is part of the game.
    if worth == _RAISES["truco"] or worth > hand.rivals_need:
        return ""
    return _(
        "They had already shown strength, and that was too little to play for %(worth)s.",
        worth=worth,
    )


def _standing(hand: Prospects) -> list[str]:
    view, first, said = hand.view, hand.takers[:1], []
    if len(hand.takers) == 2 and None not in hand.takers:
        said.append(_("It was one trick each."))
    elif first == [view.side]:
        said.append(_("The first trick was yours."))
    elif first == [None]:
        said.append(_("The first trick was a parda."))
    elif first:
        said.append(_("The first trick was theirs."))
    if hand.ours and hand.theirs:
        cards = {"ours": the_card(hand.ours), "theirs": the_card(hand.theirs)}
        said.append(_("On the table, your side had %(ours)s against %(theirs)s.", **cards))
    elif hand.ours:
        said.append(_("Your side had played %(card)s.", card=the_card(hand.ours)))
    elif hand.theirs:
        said.append(_("They had played %(card)s.", card=the_card(hand.theirs)))
    if view.cards:
        best_first = sorted(view.cards, key=STRENGTH.__getitem__, reverse=True)
        said.append(_("You held %(cards)s.", cards=listed([*map(the_card, best_first)])))
    return said


def _card_fault(hand: Prospects, played: str, better: str) -> str:
    named = {"played": played, "better": better, "ours": hand.ours, "theirs": hand.theirs}
    cards = {name: the_card(card) for name, card in named.items() if card}
    bad, good, ours, theirs = (STRENGTH.get(card or "", -1) for card in named.values())
    if hand.are_equals(played, better):
        return ""
    if bad > good:
        if bad < theirs:
            return _(
                "You gave %(played)s to a trick that it could not win, "
                "when %(better)s would have done.",
                **cards,
            )
        if hand.rivals_to_play:
            return ""
        if ours > theirs:
            return _(
                "Your partner had the trick won with %(ours)s, and you spent %(played)s on it.",
                **cards,
            )
        if good > theirs:
            return _(
                "You spent %(played)s, when %(better)s was enough to beat %(theirs)s.", **cards
            )
        if max(good, ours) == theirs and not hand.takers and bad >= BRAVA:
            return _(
                "You spent %(played)s on the first trick. After a parda with %(better)s, "
                "you would have had it for the trick that decides.",
                **cards,
            )
        return ""
    if good > theirs >= max(bad, ours):
        if hand.must_not_lose and (max(bad, ours) < theirs or hand.takers[0] is not None):
            return _(
                "You needed this trick to save the hand, and played "
                "%(played)s when %(better)s beat %(theirs)s.",
                **cards,
            )
        if not hand.takers and max(bad, ours) < theirs and not hand.partner_to_play:
            return _(
                "You let the first trick go, though %(better)s beat %(theirs)s. "
                "That left you needing both of the others.",
                **cards,
            )
    if (
        hand.takers == [hand.view.side]
        and good >= theirs > max(bad, ours)
        and not hand.rivals_to_play
    ):
        return _(
            "The first trick was yours, so %(better)s would have won the "
            "hand there and then. You played %(played)s.",
            **cards,
        )
    if hand.takers == [None] and good > bad and good >= max(ours, theirs):
        return _(
            "After a parda the next trick decides the hand, and you played "
            "%(played)s while keeping %(better)s.",
            **cards,
        )
    return ""
