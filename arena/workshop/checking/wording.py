"""Every sentence of a report. They hold no values, so stored text can be translated as it is."""

from msgspec import Struct

from arena.errors import Phrase

TITLES = {
    "reachable": Phrase("It can be reached"),
    "describes": Phrase("It describes itself"),
    "owner": Phrase("It names you as its owner"),
    "turns": Phrase("It answers every kind of turn legally and in time"),
    "matches": Phrase("It plays several matches at once"),
    "batches": Phrase("It answers a full batch"),
    "repeat": Phrase("It answers a repeated turn"),
    "notify": Phrase("It takes notices, or declines them"),
}

AFTER_A_FAILURE = Phrase("Not tried, because another check failed.")
NO_BATCHES = Phrase("Not tried, because the bot does not offer batches.")


class Trouble(Struct, frozen=True):
    problem: Phrase
    mend: Phrase


UNREACHABLE = Trouble(
    Phrase("No connection could be made to the bot."),
    Phrase(
        "Start the bot, and compare its host and port with this address. To be reached from "
        "another machine it must listen on 0.0.0.0, with its port open in any firewall. Use TLS "
        "only if the bot serves it. A Python bot with no public address can dial in instead, with "
        "`arena bot connect`."
    ),
)
SILENT = Trouble(
    Phrase("The bot accepted the connection, but did not answer Describe."),
    Phrase("Make sure that Describe sends its reply, and that nothing keeps the server busy."),
)
WRONG_SECRET = Trouble(
    Phrase("The bot refused the secret that came with the call."),
    Phrase(
        "Restart the bot with ARENA_BOT_SECRET set to the secret that the site issued for it. "
        "Give `arena bot check` the same one, with --secret."
    ),
)
NOT_A_BOT = Trouble(
    Phrase("The server at this address has no Describe method."),
    Phrase(
        "Serve arena.protocol.v1.BotService, from the .proto files as they are, and make sure that "
        "the port is not another program's."
    ),
)
DESCRIBE_FAILED = Trouble(
    Phrase("Describe failed."),
    Phrase("Look for the error in the bot's own output. Describe must return a DescribeResponse."),
)
UNKNOWN_VARIANT = Trouble(
    Phrase("The bot claims a variant that does not exist."),
    Phrase(
        "In its variants, write truco or tute for the whole of a game, or names that "
        "`arena variants` lists."
    ),
)
WRONG_OWNER = Trouble(
    Phrase("The bot does not give your account as its owner."),
    Phrase(
        "Make Describe give your account's name as owner, and restart the bot. The starters read "
        "it from ARENA_BOT_OWNER; with the Python SDK it is Bot(decide, owner=...)."
    ),
)
ILLEGAL = Trouble(
    Phrase("The bot chose an action that is not legal on this turn."),
    Phrase("Answer with one of the turn's legal_actions. Holding a card does not make it legal."),
)
MIXED_UP = Trouble(
    Phrase("With several matches in play, the bot chose an action that is not legal."),
    Phrase(
        "Decide from the turn alone, which holds all that the seat knows. Keep anything that you "
        "remember apart for each match_id and seat."
    ),
)
UNANSWERED = Trouble(
    Phrase("The reply holds no move for this turn."),
    Phrase("Return one move for each turn of the request, and copy the turn's turn_id into it."),
)
NO_LINE = Trouble(
    Phrase("The program did not print its answer in time."),
    Phrase(
        "Print one line for each turn within time_left_ms, and flush standard output after it. "
        "Load models and tables before reading the first turn."
    ),
)
STRAY_LINE = Trouble(
    Phrase("The program printed something that is not its answer."),
    Phrase(
        "Print only the action, or a JSON Move, on standard output. Standard error is for all else."
    ),
)
FAILED = Trouble(
    Phrase("The bot failed on this turn."),
    Phrase(
        "Look for the error in the bot's own output. If it cannot play this variant, leave the "
        "variant out of those that it claims."
    ),
)
LOST = Trouble(
    Phrase("The connection was lost during this turn, and did not come back in time."),
    Phrase("Look in the bot's own output for a crash, and see whether it ran out of memory."),
)
SLOW = Trouble(
    Phrase("The answer did not come in time."),
    Phrase(
        "Answer within time_left_ms, less the network's round trip. Load models and tables before "
        "serving, not on the first turn."
    ),
)
FAR = Trouble(
    Phrase("The bot thought quickly enough, but the network's delay made its answer late."),
    Phrase("Leave more of time_left_ms for the round trip, or run the bot nearer to the arena."),
)
SLOW_TOGETHER = Trouble(
    Phrase("With several calls in flight, an answer did not come in time."),
    Phrase(
        "Lower max_calls to the number of turns that the bot can really think about at once. "
        "Other turns then wait in the arena, off the clock."
    ),
)
SLOW_BATCH = Trouble(
    Phrase("A full batch was not answered in time."),
    Phrase("The turns of a batch share one deadline. Lower max_batch to what fits in it."),
)
REPEAT_FAILED = Trouble(
    Phrase("The bot answered a turn, but not when it was sent again."),
    Phrase(
        "After a lost connection a turn is sent again with the same turn_id. Answer it as if it "
        "were new."
    ),
)
NOTIFY_FAILED = Trouble(
    Phrase("Notify failed, or took more than two seconds."),
    Phrase("Return a NotifyResponse at once, or leave Notify unimplemented, which is no fault."),
)
OUT_OF_TIME = Trouble(
    Phrase("The checklist reached its overall time limit."),
    Phrase("Make sure that the bot's address resolves promptly, and run the check again."),
)
