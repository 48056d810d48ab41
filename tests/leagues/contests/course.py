"""A course on a site: a teacher, a roster and students who hand in."""

import io
import zipfile

from tests.leagues.organising import account, in_hours

ROSTER = "name,id\nAna Álvarez,007\nBruno Bo,2021/04\nCarla Paz,c3\nDani Sol,d4\n"
PLAIN = "from arena.sdk import Bot\nbot = Bot(lambda turn: turn.legal_actions[{}])\n"


def zipped(code=None, choice=0):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(zipfile.ZipInfo("mine/bot.py"), code or PLAIN.format(choice))
    return file.getvalue()


def deadline_in(arena, hours):
    return {"timezone": "Europe/Madrid", "deadline": in_hours(arena, hours).isoformat()}


async def new_course(arena, client, joining=("ana", "bruno"), **keys):
    """Its teacher, its path, and the students who took the roster's first invitations."""
    olga = await account(arena, client, "Olga", "organiser")
    keys = {"name": "Final", "variant": "truco-2p-15", "hand_ins": deadline_in(arena, 1), **keys}
    league = "/leagues/" + (await olga.post("/leagues", **keys))["slug"]
    invited = (await olga.send("POST", f"/api/v1{league}/roster", content=ROSTER)).json()
    students = [await account(arena, client, name) for name in joining]
    for student, entrant in zip(students, invited, strict=False):
        await student.post(f"/invitations/{entrant['seats'][0]['invitation']}")
    return olga, league, students


async def hand_in(student, league, content, expect=200):
    return (await student.send("PUT", f"/api/v1{league}/hand-in", expect, content=content)).json()


async def own_hand_in(student, league):
    (own,) = (await student.get(f"{league}/hand-ins"))["entrants"]
    return own


async def download(olga, league):
    return zipfile.ZipFile(
        io.BytesIO((await olga.send("GET", f"/api/v1{league}/hand-ins.zip")).content)
    )
