"""A folder for each game, holding all that the arena knows of it beside its rules.

Nothing imports these. They are found by the names in `arena.games.GAMES`, and each on its own, so
that the checklist and the statistics load no web code:

site.py        `LOOKS`, an `arena.site.looks.Looks`
coaching.py    why a move was a mistake, in a player's words, for `LOOKS`
habits.py      `HABITS`, an `arena.core.habits.Habits`
situations.py  `SITUATIONS`, an `arena.workshop.checking.kinds.Situations`
ledger.py      `LEDGER`, an `arena.workshop.reporting.ledger.Ledger`
encoding.py    `writer`, which adds its `arena.training.fields.Fields` to an observation
table.html     fills blocks of table/frame.html, each drawn again when what it names changes
rules.html     fills the blocks of rules/_page.html
pieces.html    its parts of the pages that show every game
style.css      comes before each page's own sheets
badges.svg     an emblem for each achievement
"""
