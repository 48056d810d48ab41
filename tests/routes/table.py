"""Every route of the site, and who may use it. Everybody who is not named must be refused.

A `{placeholder}` is something in the club, or `{my_name}` and `{my_id}` of whoever asks.
"""

from msgspec import Struct

ANONYMOUS, GUEST, PLAYER = {"anonymous"}, {"guest"}, {"player"}
OWNER, RIVAL = {"owner"}, {"rival"}
OTHER_ORGANISER, ORGANISER, ADMIN = {"other organiser"}, {"organiser"}, {"admin"}
SUSPENDED = {"suspended owner", "suspended admin"}

NOBODY = set()
SEATED = OWNER | RIVAL
IN_CHARGE = ORGANISER | ADMIN
MEMBERS = SEATED | IN_CHARGE
ORGANISERS = IN_CHARGE | OTHER_ORGANISER
ACCOUNTS = PLAYER | SEATED | ORGANISERS
UNSUSPENDED = ANONYMOUS | GUEST | ACCOUNTS
EVERYBODY = UNSUSPENDED | SUSPENDED

# Text that no answer may hold, on any route, unless it is for one of these or they sent it.
SECRETS = {
    "{seed}": NOBODY,
    "{session}": NOBODY,
    "{api_token}": NOBODY,
    "{bot_secret}": NOBODY,
    "{reset_key}": NOBODY,
    "$argon2": NOBODY,
    "{calendar}": OWNER,
    "Laptop in the attic": OWNER | {"suspended owner"},
    "lair.test": OWNER | {"suspended owner"},
    "a private note": OWNER,
    "a private traceback": OWNER,
    "just between us": SEATED,
    "{table}": SEATED,
    "{left_match}": SEATED | {"suspended owner"},
    "{paused}": SEATED | ORGANISER | {"suspended owner"},
    "Secret Society": MEMBERS | {"suspended owner"},
    "{club_seed}": MEMBERS | {"suspended owner"},
    "{cup_seed}": IN_CHARGE,
    "{invitation}": IN_CHARGE,
    "{entrant_code}": IN_CHARGE,
    "the source of a bot": OWNER | IN_CHARGE,
    "student-4711": IN_CHARGE,
    "Hopeful Applicant": IN_CHARGE,
}


class Row(Struct, frozen=True):
    method: str
    """`WS` for a WebSocket."""
    path: str
    who: set
    body: dict | str | None = None
    """A form, or JSON under /api. Text is sent as it is."""
    stores: bool | None = False
    """Whether the store must change when it is allowed. A refusal must never change it."""
    or_else: int | None = None
    """A status that refuses here, besides 401, 403, 404 and being sent to sign in."""
    is_a_guess: bool = False
    """Then it is the refusal that must change the store, since wrong guesses are counted there."""


def reads(who, *paths, method="GET", or_else=None):
    return [Row(method, path, who, or_else=or_else) for path in paths]


def change(who, request, body=None, *, stores=True, or_else=None):
    return [Row(*request.split(), who, body, stores, or_else)]


def of_a_league(*paths, method="GET"):
    """A public league is for everybody, and a members-only one for its own."""
    public, private = ([path.replace("*", name) for path in paths] for name in ("cup", "club"))
    return reads(EVERYBODY, *public, method=method) + reads(MEMBERS, *private, method=method)


_NEW_PASSWORD = {"password": "ancho de bastos", "again": "ancho de bastos"}
_NEWCOMER = {"name": "Nuria", **_NEW_PASSWORD}
_GAME = {"game": "truco", "truco-players": "4", "truco-target": "30", "level": "easy"}
_PRACTICE = {"variant": "truco-2p-15", "opponent": "easy", "matches": 1}
_REASON = {"reason": "a storm"}
_WINDOW = {"opens_at": "{soon}", "closes_at": "{later}", **_REASON}
_FORM_WINDOW = {"opens": "{soon}", "closes": "{later}", **_REASON}
_TERMS = {"name": "Autumn", "variant": "truco-2p-15", "players": "both", "entry": "approval"}
_COUNTS = {"legs": 1, "matches_per_fixture": 2, "turn_seconds": 3, "person_turn_seconds": 60}
_SCHEDULE = {"timezone": "UTC", "first_round": "2027-06-01T20:00"}
_JSON_TERMS = {**_TERMS, **_COUNTS, "schedule": {**_SCHEDULE, "every": "7 days"}}
_FORM_TERMS = {**_TERMS, **_COUNTS, **_SCHEDULE, "every": 7, "every_unit": "days"}
_LEAGUE_FILE = """
name = "Autumn"
variant = "truco-2p-15"
entrants = [{{name = "Zoe", person = "Vic"}}]
schedule = {{timezone = "UTC", first_round = 2027-06-01T20:00:00, every = "7 days"}}
"""
_ROSTER = "name,id\nZoe,z1\n"
_VIC = {"kind": "person", "name": "Vic"}
_MOVE = {"match": "{table_match}", "after": "{after}", "action": "{card}"}
_LADDER = "/ladders/truco-2p-15"
_CLASS, _CIRCLE = "/ladders/league-{club}", "/series/{circle}"
_SHEETS = ("standings.csv", "standings.xlsx", "standings.json")

# fmt: off
SITE = [
    *reads(EVERYBODY, "/", "/activity", "/notices", "/rules", "/rules/truco", "/settings"),
    *reads(EVERYBODY, "/healthz", "/static/css/base.css"),
    *change(EVERYBODY, "GET /readyz", stores=None),
    *reads(EVERYBODY, "/schema", "/schema/openapi.json"),
    *reads(NOBODY, "/metrics", "/schema/swagger"),
    *change(EVERYBODY, "POST /settings", {"theme": "dark", "back": "/"}, stores=False),
]

PEOPLE = [
    *reads(EVERYBODY, "/players/{ana}", "/leaderboard", "/api/v1/players/{ana}"),
    *reads(EVERYBODY, "/api/v1/leaderboard", "/sign-in", "/reset-password?key={reset_key}"),
    *reads(EVERYBODY, "/account", "/account/name", "/account/password", "/account/tokens"),
    *reads(UNSUSPENDED, "/sign-up"),
    *reads(EVERYBODY - ANONYMOUS, "/account/export", "/account/delete"),
    *reads(GUEST | ACCOUNTS, "/api/v1/me"),
    *reads(NOBODY, "/reset-password?key=wrong", "/first-admin?key={first_admin_key}"),
    *change(EVERYBODY, "POST /sign-in", {"name": "Vic", "password": "{password}", "next": "/"}),
    Row("POST", "/sign-in", NOBODY, {"name": "Vic", "password": "a wrong guess"}, or_else=400,
        is_a_guess=True),
    *change(ANONYMOUS | GUEST, "POST /sign-up", _NEWCOMER, or_else=409),
    *change(ACCOUNTS | SUSPENDED, "POST /sign-out", or_else=303),
    *change(NOBODY, "POST /first-admin", {"key": "{first_admin_key}", **_NEWCOMER}),
    *change(EVERYBODY, "POST /reset-password", {"key": "{reset_key}", **_NEW_PASSWORD}),
    *change(NOBODY, "POST /reset-password", {"key": "{first_admin_key}", **_NEW_PASSWORD}),
    *change(ANONYMOUS | GUEST, "POST /account/name", {"name": "Nuria"}, or_else=409),
    *change(ACCOUNTS, "POST /account/password", {"present": "{password}", **_NEW_PASSWORD}),
    *change(ACCOUNTS, "POST /account/tokens", {"label": "another"}),
    *change(OWNER, "POST /account/tokens/{token_id}/revoke", or_else=303),
    *change(EVERYBODY - ANONYMOUS, "POST /account/delete",
            {"person": "{my_id}", "password": "{password}"}),
    *change(NOBODY, "POST /account/delete",
            {"person": "{vic}", "password": "{password}"}, or_else=409),
]

ADMINISTRATION = [
    *reads(ADMIN, "/admin", "/admin/people/{ana}"),
    *reads(ADMIN, "/admin/operations", "/admin/operations/activity"),
    *change(ADMIN, "POST /admin", {"sign_up": "closed"}),
    *change(ADMIN, "POST /admin/people/{vic}", {"change": "role", "role": "admin"}),
    *change(ADMIN, "POST /admin/people/{vic}", {"change": "name", "name": "Victor"}),
    *change(ADMIN, "POST /admin/people/{vic}", {"change": "password"}),
    *change(ADMIN, "POST /admin/people/{vic}", {"change": "suspend"}),
]

# A table's address is its invitation: whoever has it may watch, and take a free seat.
TABLES = [
    *reads(EVERYBODY, "/play", "/rooms/new", "/join?code={room_code}", "/r/{room_code}"),
    # Looking at a room notes that one is there.
    *change(EVERYBODY, "GET /tables/{room}", stores=None),
    *change(EVERYBODY, "GET /tables/{room}/here", stores=None),
    *change(EVERYBODY, "GET /tables/{table}", stores=None),
    *change(EVERYBODY, "WS /tables/{room}/live", stores=None),
    *change(EVERYBODY, "WS /tables/{table}/live", stores=None),
    *reads(MEMBERS, "/tables/{club_table}"),
    *reads(MEMBERS, "/tables/{club_table}/live", method="WS"),
    *change(UNSUSPENDED, "POST /play", _GAME),
    *change(UNSUSPENDED, "POST /rooms/new", {**_GAME, "turn_seconds": 30, "name": "Nuria"}),
    *change(UNSUSPENDED, "POST /tables/{room}/sit", {"seat": 2, "name": ""}),
    *change(NOBODY, "POST /tables/{club_table}/sit", {"seat": 1}, or_else=409),
    *change(UNSUSPENDED, "POST /tables/{room}/ask", {"name": ""}, stores=None),
    *change(OWNER, "POST /tables/{room}/door", {"player": "{ana}", "let_in": "1"}, stores=None),
    *change(OWNER, "POST /tables/{room}/free", {"seat": 0}),
    *change(SEATED, "POST /tables/{room}/free", {"seat": 1}),
    *change(SEATED, "POST /tables/{room}/free", {"seat": 3}, or_else=303),
    *change(OWNER, "POST /tables/{room}/terms", {**_GAME, "turn_seconds": 30}),
    *change(OWNER, "POST /tables/{room}/listed", {"listed": "on"}),
    *change(OWNER, "POST /tables/{room}/start"),
    *change(SEATED, "POST /tables/{room}/leave", or_else=303),
    *change(OWNER, "POST /tables/{table}/move", _MOVE, or_else=409),
    *change(SEATED, "POST /tables/{table}/resign", {"match": "{table_match}"}),
    *change(OWNER, "POST /tables/{left}/return", {"match": "{left_match}"}, or_else=303),
    *change(NOBODY, "POST /tables/{table}/stop-waiting",
            {"match": "{table_match}", "way": "cancelled"}, or_else=409),
    *change(SEATED, "POST /tables/{over}/rematch"),
    *change(SEATED, "POST /tables/{over}/rematch/withdraw", stores=None),
    *change(SEATED, "POST /tables/{over}/room"),
]

MATCHES = [
    *reads(EVERYBODY, "/matches", "/matches?player={ana}", "/matches/{table_match}"),
    *reads(EVERYBODY, "/api/v1/matches", "/api/v1/matches?player={ana}"),
    *reads(EVERYBODY, "/matches/{practice}", "/matches/{practice}/replay"),
    *reads(EVERYBODY, "/api/v1/matches/{practice}/record", "/api/v1/matches/{table_match}/view"),
    *reads(EVERYBODY, "/matches/{table_match}/live", method="WS"),
    *reads(MEMBERS, "/matches/{club_live_match}", "/api/v1/matches/{club_live_match}/view"),
    *reads(MEMBERS, "/matches/{club_match}/replay", "/api/v1/matches/{club_match}/record"),
    *of_a_league("/matches?league={*}", "/api/v1/matches?league={*}"),
    *of_a_league("/matches/{*_match}", "/api/v1/matches/{*_match}"),
    *reads(MEMBERS, "/matches/{club_match}/live", method="WS"),
    *reads(IN_CHARGE | SEATED, "/matches/{cup_match}/live", method="WS"),
    *reads(IN_CHARGE, "/matches/{cup_match}/replay", "/api/v1/matches/{cup_match}/record",
           "/matches/{cup_match}/coach/review", "/api/v1/matches/{cup_match}/coach/review?seat=0",
           or_else=409),
    *reads(NOBODY, "/matches/{table_match}/replay", "/api/v1/matches/{table_match}/record",
           "/matches/{table_match}/coach", "/api/v1/matches/{table_match}/coach?hand=0&action=0",
           "/matches/{table_match}/coach/review",
           "/api/v1/matches/{table_match}/coach/review?seat=0",
           or_else=409),
    *reads(EVERYBODY, "/matches/{practice}/coach", "/matches/{practice}/coach/review",
           "/api/v1/matches/{practice}/coach/review?seat=0",
           "/api/v1/matches/{practice}/coach?hand=0&action=0"),
]

LADDERS = [
    *reads(EVERYBODY, "/ladders", _LADDER, _LADDER + "/activity", _LADDER + "/entrants/{ana}"),
    *reads(EVERYBODY, "/api/v1/players/{ana}/ratings"),
    # Every few seconds, these note that somebody who is searching is still there.
    *change(EVERYBODY, "GET /ranked", stores=None),
    *change(EVERYBODY, "GET /ranked/status", stores=None),
    *reads(EVERYBODY, "/api/v1/ladders", *(f"/api/v1{_LADDER}{part}" for part in (
        "", "/standings", "/matches", "/entrants/{ana}", "/entrants/{ana}/history",
        "/entrants/{ana}/rivals/{bea}"))),
    *change(ORGANISERS, "POST /ladders", {"variant": "truco-4p-15"}),
    *change(ORGANISERS, "PUT /api/v1/ladders/truco-4p-15"),
    *change(OWNER, "POST " + _LADDER + "/entrants/{puma}", {"enrolled": "on", "back": "/"}),
    *change(OWNER, "POST " + _LADDER + "/entrants/{ana}", {"enrolled": ""}),
    *change(OWNER, "PUT /api/v1" + _LADDER + "/entrants/{puma}"),
    *change(OWNER, "DELETE /api/v1" + _LADDER + "/entrants/{lince}"),
    *change(ACCOUNTS, "POST /ranked", {"variant": "tute-2p-3"}, or_else=303),
    *change(ACCOUNTS, "POST /ranked/away", stores=None),
    *change(OWNER, "POST /ranked/cancel", or_else=303),
    *reads(EVERYBODY, *(f"/api/v1{_LADDER}/{part}" for part in ("seasons", *_SHEETS))),
    *reads(ORGANISERS, _LADDER + "/manage"),
    *change(ORGANISERS, f"POST {_LADDER}/close"),
    *change(ORGANISERS, f"DELETE /api/v1{_LADDER}"),
    *change(ORGANISERS, f"POST {_LADDER}/seasons/1/end"),
    *change(ORGANISERS, f"POST /api/v1{_LADDER}/seasons/1/end"),
    *change(ORGANISERS, f"POST {_LADDER}/season-plan", {"first_end": "{later}"}),
    *change(ORGANISERS, f"PUT /api/v1{_LADDER}/season-plan", {"first_end": "{later}"}),
    *change(ORGANISERS, f"DELETE /api/v1{_LADDER}/season-plan"),
    *reads(MEMBERS, _CLASS, _CLASS + "/activity", _CLASS + "/entrants/{puma}"),
    *reads(MEMBERS, "/matches/{class_match}", "/api/v1/matches/{class_match}"),
    *reads(MEMBERS, *(f"/api/v1{_CLASS}{part}" for part in (
        "", "/seasons", "/standings", "/standings.csv", "/matches", "/entrants/{puma}",
        "/entrants/{puma}/history", "/entrants/{puma}/rivals/{lince}"))),
    *reads(IN_CHARGE, _CLASS + "/manage", _CLASS + "/faults", "/ladders/league-{open}/faults"),
    *reads(IN_CHARGE, f"/api/v1{_CLASS}/bots", f"/api/v1{_CLASS}/faults"),
    *reads(EVERYBODY, "/ladders/league-{open}"),
    *change(IN_CHARGE, "POST /ladders", {"variant": "league-{open}"}),
    *change(IN_CHARGE, "PUT /api/v1/ladders/series-{circle}"),
    *change(IN_CHARGE, f"DELETE /api/v1{_CLASS}"),
    *change(OWNER, f"POST {_CLASS}/practice", {"bot": "lince", "rival": "puma"}),
    *change(OWNER, f"POST /api/v1{_CLASS}/practice", {"bot": "lince", "rival": "puma"}),
]

SERIES = [
    *reads(EVERYBODY, "/series", "/api/v1/series", "/series/{bare_series}"),
    *reads(MEMBERS, _CIRCLE, f"/api/v1{_CIRCLE}", f"/api/v1{_CIRCLE}/standings"),
    *reads(MEMBERS, *(f"/api/v1{_CIRCLE}/{sheet}" for sheet in _SHEETS)),
    *reads(IN_CHARGE, f"/api/v1{_CIRCLE}/members", *(f"{_CIRCLE}/{part}" for part in (
        "manage", "members", "members/{lola}", "events/{open}"))),
    *change(ORGANISERS, "POST /series", {"name": "Fridays"}),
    *change(ORGANISERS, "POST /api/v1/series", {"name": "Fridays"}),
    *change(IN_CHARGE, "POST /series/{bare_series}/delete"),
    *change(IN_CHARGE, "DELETE /api/v1/series/{bare_series}"),
    *change(IN_CHARGE, f"PATCH /api/v1{_CIRCLE}", {"scale": {"points": [3, 2]}}),
    *(row for path, body in {
        "edit": {"name": "Ring", "visibility": "members", "season_name": "1", "points": "3 2"},
        "seasons": {"name": "2028"},
        "next": {"name": "Second", "first_round": "2027-06-01T20:00"},
        "events": {"league": "{cup}"},
        "events/{open}": {"in-{lola}": "on"},
        "events/{open}/remove": None,
        "members": {"names": "Zoe"},
        "members/{lola}": {"name": "Dolores"},
        "members/{lolla}/merge": {"into": "{lola}"},
        "members/{lolla}/remove": None,
        "members/{alias}/separate": None,
    }.items() for row in change(IN_CHARGE, f"POST {_CIRCLE}/{path}", body)),
    *(row for (method, path), body in {
        ("POST", "seasons"): {"name": "2028"},
        ("POST", "events"): {"name": "Second", "first_round": "2027-06-01T20:00:00"},
        ("PUT", "events/{cup}"): None,
        ("DELETE", "events/{open}"): None,
        ("POST", "events/{open}/entrants"): {"entries": [{"members": ["{lola}"]}]},
        ("POST", "members"): {"members": [{"name": "Zoe"}]},
        ("PATCH", "members/{lola}"): {"name": "Dolores"},
        ("DELETE", "members/{lolla}"): None,
        ("POST", "members/{lolla}/merge"): {"into": "{lola}"},
        ("DELETE", "members/{alias}/merge"): None,
    }.items() for row in change(IN_CHARGE, f"{method} /api/v1{_CIRCLE}/{path}", body)),
]

BOTS = [
    *reads(EVERYBODY, "/bots", "/bots/guide", "/bots/kit/protos.zip"),
    *reads(EVERYBODY, *(f"/bots/lince{part}" for part in (
        "", "/status", "/activity", "/results", "/challenge", "/check", "/practice", "/rotate"))),
    *reads(EVERYBODY, "/api/v1/bots", "/api/v1/bots/house"),
    *reads(EVERYBODY, "/api/v1/bots/lince", "/api/v1/bots/lince/results"),
    *reads(ACCOUNTS, "/bots/new", "/api/v1/bots/mine"),
    *reads(OWNER, "/bots/lince/faults", "/bots/lince/settings", "/bots/lince/retire"),
    *reads(OWNER, "/bots/lince/report", "/bots/lince/report/figures", "/api/v1/bots/lince/report"),
    *reads(OWNER, "/api/v1/bots/lince/faults", "/api/v1/bots/lince/latency"),
    *change(ACCOUNTS, "POST /bots/new", {"name": "zorro", "way": "dial", "address": ""}),
    *change(ACCOUNTS, "POST /api/v1/bots", {"name": "zorro", "address": None}),
    *change(UNSUSPENDED, "POST /bots/puma/challenge", {"variant": "truco-2p-15"}),
    *change(OWNER, "POST /bots/lince/challenge", {"variant": "truco-2p-15"}),
    *change(OWNER, "POST /bots/lince/settings",
            {"name": "gato", "address": "", "max_at_once": 2, "max_per_day": 9}),
    *change(OWNER, "POST /bots/lince/switch", {"switch": "pause"}),
    *change(OWNER, "PATCH /api/v1/bots/lince", {"name": "gato", "address": None, "max_at_once": 2}),
    *(row for api in ("", "/api/v1") for row in (
        *change(OWNER, f"POST {api}/bots/lince/rotate"),
        *change(OWNER, f"POST {api}/bots/lince/check"),
        *change(OWNER, f"POST {api}/bots/lince/retire"),
        *change(OWNER, f"POST {api}/bots/lince/practice", _PRACTICE),
    )),
]

READING_LEAGUES = [
    *reads(EVERYBODY, "/leagues", "/leagues/{open}", "/leagues/{open}/join", "/leagues/{paused}"),
    *reads(EVERYBODY, "/api/v1/leagues", "/api/v1/leagues/{open}/entrants"),
    *reads(EVERYBODY, "/api/v1/leagues/{open}/standings.csv", "/calendars/{calendar}/fixtures.ics"),
    *reads(EVERYBODY, "/invitations/{invitation}", "/api/v1/invitations/{invitation}"),
    *of_a_league(*("/leagues/{*}" + part for part in (
        "", "/live", "/log", "/join", "/fixtures", "/fixtures/1", "/fixtures/1/live"))),
    *of_a_league(*("/api/v1/leagues/{*}" + part for part in (
        "", "/standings", "/standings.csv", "/standings.json", "/meetings", "/log", "/entrants",
        "/fixtures", "/fixtures/1", "/fixtures/1/matches", "/ranking", "/stages",
        "/stages/1/tables", "/stages/1/bracket", "/stages/1/byes"))),
    *of_a_league(*("/leagues/{*}" + part for part in (
        "/ranking", "/cross-table", "/draw", "/print", "/projector", "/projector/live"))),
    *of_a_league(*(f"/api/v1/leagues/{{*}}/{name}.{ending}"
                   for name in ("fixtures", "cross-table") for ending in ("csv", "xlsx", "json"))),
    *reads(MEMBERS, "/api/v1/leagues/{club}/records.jsonl"),
    *reads(IN_CHARGE, "/api/v1/leagues/{cup}/records.jsonl", or_else=409),
    *reads(ACCOUNTS, "/fixtures", "/leagues?mine=true", "/api/v1/leagues?mine=true"),
    *reads(ACCOUNTS, "/api/v1/me/fixtures", "/api/v1/me/calendar"),
    *reads(OWNER | IN_CHARGE, "/leagues/{cup}/entrants/{cup_ana}/withdraw"),
    *reads(ORGANISERS, "/leagues/new"),
    *reads(IN_CHARGE, "/leagues/{open}/edit", "/leagues/{open}/manage", "/leagues/{open}/plan"),
    *reads(IN_CHARGE, "/leagues/{cup}/fixtures/1/manage"),
    *reads(IN_CHARGE, "/leagues/{cup}/entrants/{cup_ana}/substitute"),
    *reads(IN_CHARGE, *("/api/v1/leagues/{open}" + part for part in (
        "/plan", "/plan/stages", "/invitations.csv",
        "/standings.csv?roster=true", "/standings.json?roster=true"))),
]

ENTERING_LEAGUES = [
    *change(ACCOUNTS, "POST /leagues/{open}/join", {"team": "Us"}),
    *change(OWNER, "POST /leagues/{open}/join", {"bot": "puma"}),
    *change(ACCOUNTS, "POST /api/v1/leagues/{open}/join",
            {"members": [{"kind": "person", "name": "{my_name}"}], "name": "Us"}),
    *change(OWNER, "POST /api/v1/leagues/{open}/join",
            {"members": [{"kind": "person", "name": "Ana"}]}),
    # Being told that an id is taken would tell who is on the organiser's roster.
    *change(NOBODY, "POST /api/v1/leagues/{open}/join",
            {"members": [{"kind": "person", "name": "{my_name}", "outside_id": "student-4711"}]}),
    *change(UNSUSPENDED, "POST /invitations/{invitation}", _NEWCOMER),
    *change(ACCOUNTS, "POST /api/v1/invitations/{invitation}"),
    *change(OWNER, "POST /api/v1/invitations/{invitation}", {"bot": "puma"}),
    *change(SEATED, "POST /leagues/{cup}/fixtures/1/ready", {"ready": 1}),
    *change(SEATED, "POST /leagues/{cup}/fixtures/1/propose", {"at": "{soon}", "timezone": "UTC"}),
    *change(SEATED, "POST /api/v1/leagues/{cup}/fixtures/1/ready", {"ready": True}),
    *change(SEATED, "POST /api/v1/leagues/{cup}/fixtures/1/propose", {"at": "{soon}"}),
    *reads(ACCOUNTS, "/bot-requests", "/api/v1/me/bot-requests"),
    *(row for api in ("", "/api/v1") for answer in ("agree", "decline")
      for row in change(OWNER, f"POST {api}/bot-requests/{{request}}/{answer}")),
    *change(IN_CHARGE, "POST /bot-requests/{request}/take-back"),
    *change(IN_CHARGE, "DELETE /api/v1/bot-requests/{request}"),
    *change(ACCOUNTS, "POST /fixtures/calendar"),
    *change(ACCOUNTS, "POST /api/v1/me/calendar"),
]

ORGANISING = [
    *change(ORGANISERS, "POST /leagues/new", _FORM_TERMS),
    *change(ORGANISERS, "POST /leagues/new", {"text": _LEAGUE_FILE}),
    *change(ORGANISERS, "POST /api/v1/leagues", _JSON_TERMS),
    *change(ORGANISERS, "POST /api/v1/league-files", _LEAGUE_FILE),
    *change(IN_CHARGE, "POST /leagues/{open}/edit", _FORM_TERMS),
    *change(IN_CHARGE, "POST /leagues/{open}/delete"),
    *reads(IN_CHARGE, "/leagues/{open}/roster", "/api/v1/leagues/{open}/invitations.xlsx",
           "/api/v1/leagues/{open}/standings.xlsx?roster=true"),
    *of_a_league("/api/v1/leagues/{*}/standings.xlsx"),
    *change(IN_CHARGE, "POST /leagues/{open}/roster", {"text": _ROSTER}, stores=False),
    *change(IN_CHARGE, "POST /leagues/{open}/roster",
            {"text": "Zoe", "columns": "name", "shown": "name", "keep": 1, "invite": "on"}),
    *change(IN_CHARGE, "POST /leagues/{open}/entrants",
            {"kind1": "invitee", "name1": "Zoe", "outside_id1": "z1", "team": "Zed"}),
    *change(IN_CHARGE, "PATCH /api/v1/leagues/{open}", _JSON_TERMS),
    *change(IN_CHARGE, "DELETE /api/v1/leagues/{open}"),
    *change(IN_CHARGE, "POST /api/v1/leagues/{open}/roster", _ROSTER),
    *change(IN_CHARGE, "POST /api/v1/leagues/{open}/entrants",
            {"entries": [{"members": [{"kind": "person", "name": "Eve", "outside_id": "e1"}]}]}),
    *(row for at in ("POST /leagues/", "POST /api/v1/leagues/") for row in (
        *change(IN_CHARGE, at + "{open}/start"),
        *change(IN_CHARGE, at + "{open}/entrants/{applicant}/approve"),
        *change(OWNER | IN_CHARGE, at + "{open}/entrants/{lynx}/withdraw"),
        *change(OWNER | IN_CHARGE, at + "{club}/entrants/{club_ana}/withdraw", _REASON),
        # An entrant cannot be reached through a league that it is not in.
        *change(NOBODY, at + "{ottos}/entrants/{applicant}/approve"),
        *change(NOBODY, at + "{ottos}/entrants/{lynx}/withdraw", _REASON),
    )),
]

RULINGS = [
    *change(IN_CHARGE, "POST /leagues/{cup}/rulings", {"ruling": "pause", **_REASON}),
    *change(IN_CHARGE, "POST /leagues/{paused}/rulings", {"ruling": "resume", **_REASON}),
    *change(IN_CHARGE, "POST /leagues/{cup}/rulings",
            {"ruling": "reschedule", "round": 1, **_FORM_WINDOW}),
    *change(IN_CHARGE, "POST /leagues/{cup}/fixtures/1/manage",
            {"ruling": "replay", **_FORM_WINDOW}),
    *change(IN_CHARGE, "POST /leagues/{cup}/fixtures/1/manage",
            {"ruling": "result", "wins0": 2, "wins1": 1, **_REASON}),
    *change(IN_CHARGE, "POST /leagues/{cup}/entrants/{cup_ana}/substitute",
            {"position": 1, **_VIC, **_REASON}),
    *change(IN_CHARGE, "POST /api/v1/leagues/{cup}/pause", _REASON),
    *change(IN_CHARGE, "POST /api/v1/leagues/{paused}/resume", _REASON),
    *change(IN_CHARGE, "POST /api/v1/leagues/{cup}/rounds/1/reschedule", _WINDOW),
    *change(IN_CHARGE, "POST /api/v1/leagues/{cup}/fixtures/1/reschedule", _WINDOW),
    *change(IN_CHARGE, "POST /api/v1/leagues/{cup}/fixtures/1/replay", _WINDOW),
    *change(IN_CHARGE, "POST /api/v1/leagues/{cup}/fixtures/1/result", {"wins": [2, 1], **_REASON}),
    *change(IN_CHARGE, "POST /api/v1/leagues/{cup}/fixtures/1/walkover",
            {"winners": [0], **_REASON}),
    *change(IN_CHARGE, "POST /leagues/{cup}/fixtures/1/manage",
            {"ruling": "walkover", "absent1": "on", **_REASON}),
    *change(IN_CHARGE, "POST /api/v1/leagues/{cup}/entrants/{cup_ana}/substitute",
            {"position": 1, "member": _VIC, **_REASON}),
]

_HALL, _SCORERS = "/leagues/{hall}/fixtures/1", IN_CHARGE | PLAYER
_SCORE = {"match": 2, "score0": 15, "score1": 9}
REAL_CARDS = [
    *reads(EVERYBODY, "/go", "/go/{entrant_code}", "/api/v1/codes/{entrant_code}"),
    *change(EVERYBODY, "POST /go", {"code": "{entrant_code}"}, stores=False),
    Row("POST", "/go", NOBODY, {"code": "AAAA-AAAA"}, is_a_guess=True),
    *change(UNSUSPENDED, "POST /go/{entrant_code}/0"),
    *change(ACCOUNTS, "POST /api/v1/codes/{entrant_code}/seats/0"),
    *reads(IN_CHARGE, "/leagues/{door}/room", "/leagues/{door}/codes"),
    *reads(IN_CHARGE, "/api/v1/leagues/{door}/codes", "/api/v1/leagues/{hall}/assistants"),
    *change(IN_CHARGE, "POST /leagues/{door}/room", {"replace": "{gil}"}),
    *change(IN_CHARGE, "POST /leagues/{hall}/room", {"assistant": "Vic"}),
    *change(IN_CHARGE, "POST /leagues/{hall}/room", {"remove": "{assistant}"}),
    *change(IN_CHARGE, "POST /leagues/{hall}/room", {"real_cards": 0}),
    *change(IN_CHARGE, "POST /api/v1/leagues/{door}/entrants/{gil}/code"),
    *change(IN_CHARGE, "POST /api/v1/leagues/{hall}/assistants", {"name": "Vic"}),
    *change(IN_CHARGE, "DELETE /api/v1/leagues/{hall}/assistants/{assistant}"),
    *change(IN_CHARGE, "POST /api/v1/leagues/{hall}/cards", {"real_cards": False}),
    *change(IN_CHARGE, f"POST /api/v1{_HALL}/cards", {"real_cards": False}),
    *change(IN_CHARGE, f"POST {_HALL}/cards", {"real_cards": 0}),
    *reads(_SCORERS | SEATED, f"{_HALL}/score", f"{_HALL}/score?saved=1"),
    *change(_SCORERS | SEATED, f"POST {_HALL}/score", _SCORE),
    *change(_SCORERS, f"POST {_HALL}/score", {**_SCORE, "match": 1, "change": "correct"}),
    *change(_SCORERS | SEATED, f"POST /api/v1{_HALL}/scores", {"match": 2, "scores": [15, 9]}),
    *change(_SCORERS, f"PUT /api/v1{_HALL}/scores/1", {"scores": [15, 9]}),
    *change(_SCORERS, f"DELETE /api/v1{_HALL}/scores/1"),
    *reads(GUEST | ACCOUNTS, "/leagues/{hall}/let-in"),
    *reads(ACCOUNTS, "/api/v1/leagues/{hall}/let-in"),
    *change(IN_CHARGE, "POST /leagues/{phones}/let-in/{hal}/0"),
    *change(IN_CHARGE, "POST /api/v1/leagues/{phones}/let-in/{hal}/0"),
]

EVENINGS = [
    *of_a_league("/leagues/{*}/evening", "/api/v1/leagues/{*}/evening"),
    *of_a_league("/leagues/{*}/evening/live", method="WS"),
    *reads(MEMBERS, "/api/v1/leagues/{club}/evening/me"),
    *reads(IN_CHARGE, "/leagues/{night}/desk", "/leagues/{night}/desk/live"),
    *change(OWNER, "POST /leagues/{night}/evening", {"act": "check-in"}),
    *change(OWNER, "POST /api/v1/leagues/{night}/check-in", {"checked_in": True}),
    *change(IN_CHARGE, "POST /api/v1/leagues/{night}/check-in", {"entrants": ["{night_ana}"]}),
    *change(IN_CHARGE, "POST /leagues/{night}/desk", {"act": "check-in", "entrant": "{night_ana}"}),
    *change(IN_CHARGE, "POST /leagues/{night}/desk", {"act": "absent", "fixture": 1, "side": 0}),
    *change(IN_CHARGE, "POST /leagues/{night}/desk",
            {"act": "late", "kind1": "guest", "name1": "Zoe"}),
    *change(IN_CHARGE, "POST /api/v1/leagues/{night}/late-entries", {"members": [_VIC]}),
    *change(IN_CHARGE, "POST /api/v1/leagues/{night}/evening/more-time",
            {"minutes": 5, "fixture": 1}),
]

_RUN = {"terms": {"name": "Away", "variant": "truco-2p-15"}, "draw_seed": "b" * 64,
        "entrants": [{"id": digit * 16, "name": "Bot " + digit} for digit in "12"]}
CONTESTS = [
    *reads(EVERYBODY, "/leagues/{course}", "/leagues/{run}"),
    *reads(ACCOUNTS, "/leagues/{course}/hand-in", "/api/v1/leagues/{course}/hand-ins"),
    *reads(OWNER | IN_CHARGE, "/api/v1/leagues/{course}/hand-ins/{course_ana}"),
    *reads(IN_CHARGE, "/leagues/{course}/hand-ins", "/api/v1/leagues/{course}/hand-ins.zip"),
    *change(SEATED, "PUT /api/v1/leagues/{course}/hand-in", "BZh another"),
    # A form with no file, which is all that a row can send.
    *change(NOBODY, "POST /leagues/{course}/hand-in", {"file": ""}, or_else=400),
    *change(IN_CHARGE, "POST /leagues/{course}/hand-ins", {"deadline": "2027-05-01T10:00"}),
    *change(ORGANISERS, "POST /api/v1/publications", _RUN),
    *change(IN_CHARGE, "POST /api/v1/leagues/{run}/publication",
            {"draw_seed": "a" * 64, "steps": [{"set_aside": "a" * 16, "reason": "it hangs"}]}),
    *change(IN_CHARGE, "DELETE /api/v1/leagues/{run}/publication"),
    *change(IN_CHARGE, "POST /leagues/{run}/unpublish"),
]

TABLE = [
    *CONTESTS,
    *EVENINGS,
    *REAL_CARDS,
    *SITE, *PEOPLE, *ADMINISTRATION, *TABLES, *MATCHES, *LADDERS, *SERIES, *BOTS,
    *READING_LEAGUES, *ENTERING_LEAGUES, *ORGANISING, *RULINGS,
]
# fmt: on
