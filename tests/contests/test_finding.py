import io
import tarfile

import pytest

from arena.errors import ArenaError
from arena.workshop.hand_ins.finding import Student, found_at, found_in, matched
from arena.workshop.hand_ins.laying_out import lay_out
from tests.contests.classes import FIRST, write, zipped

ROSTER = [
    Student("Pérez, Ana", "007", ("ana-p",)),
    Student("Juan Gómez", "41"),
    Student("Juan Gómez", "42", ("juang",)),
]


def owners(folder, *names):
    write(dict.fromkeys(names, FIRST), folder)
    hand_ins, remarks = matched(found_in(folder), ROSTER)
    return [each.student.id for each in hand_ins if each.found], remarks, hand_ins


@pytest.mark.parametrize(
    "name",
    [
        "007.zip",
        "007.TAR.GZ",
        "007.py",
        "007/bot.py",
        "007-Ana-Perez.zip",
        "ana_perez.zip",
        "Ana Pe\u0301rez_42_assignsubmission_file/bot.py",
        "Ana Pérez_42_assignsubmission_file_bot.zip",
    ],
)
def test_a_hand_in_is_known_by_an_id_or_a_whole_name(tmp_path, name):
    clutter = ("roster.csv", ".DS_Store", "__MACOSX/._007.zip", "final-logs/007.log")
    assert owners(tmp_path, name, *clutter)[:2] == (["007"], [])


def test_clones_are_known_by_their_usernames(tmp_path):
    assert owners(tmp_path, "tp-1-ana-p/bot.py", "tp-1-juang/bot.py")[:2] == (["007", "42"], [])


@pytest.mark.parametrize("name", ["7.zip", "Ana.zip", "tp-41-final.zip"])
def test_an_author_is_never_guessed(tmp_path, name):
    ids, [remark], hand_ins = owners(tmp_path, name)
    assert ids == [] and f"'{name}' matches nobody" in remark and name in hand_ins[0].problem


def test_namesakes_and_second_hand_ins_are_left_for_the_teacher(tmp_path):
    ids, _, (ana, *juans) = owners(tmp_path, "Juan Gómez.zip", "007.zip", "007/bot.py")
    assert ids == [] and ana.problem == "'007' and '007.zip' are theirs: keep one"
    assert [juan.name for juan in juans] == ["Juan Gómez", "Juan Gómez (2)"]
    assert all("Juan Gómez (41) or Juan Gómez (42)" in juan.problem for juan in juans)


def laid_out(folder, name, content):
    write({name: content}, folder)
    return lay_out(found_at(folder / name.partition("/")[0]), folder / "work", [])[0]


@pytest.mark.parametrize(
    "files",
    [
        {"tp/final/bot.py": FIRST, "__MACOSX/tp/final/bot.py": "", "tp/.venv/lib/bot.py": ""},
        {"tp\\bot.py": FIRST},
        {"bot.py": FIRST, "old/bot.py": ""},
        {"report.pdf": "", "code.zip": zipped({"bot.py": FIRST})},
        {"mine.py": FIRST},
    ],
)
def test_the_bot_is_found_however_it_was_packed(tmp_path, files):
    bot = laid_out(tmp_path, "1.zip", zipped(files))
    assert (bot / "bot.py" if bot.is_dir() else bot).read_text() == FIRST


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (zipped({"a/bot.py": "", "b/bot.py": ""}), "more than one bot, in 'a' and 'b'"),
        (zipped({"report.pdf": ""}), "no bot.py and no bot.toml: it holds 'report.pdf'"),
        (zipped({"tp.rar": ""}), "unpack 'tp.rar' yourself"),
        (zipped({"../bot.py": ""}), "outside its folder"),
        (zipped({"bot.py": FIRST})[:-9], "is damaged"),
        (b"", "is damaged"),
    ],
    ids=["two", "none", "rar", "outside", "cut", "empty"],
)
def test_what_is_no_bot_says_why(tmp_path, content, cause):
    with pytest.raises(ArenaError, match=cause):
        laid_out(tmp_path, "1.zip", content)


def tar_of(*members):
    with tarfile.open(fileobj=(data := io.BytesIO()), mode="w") as archive:
        for name, facts in members:
            member = tarfile.TarInfo(name)
            for key, value in facts.items():
                setattr(member, key, value)
            archive.fileobj.write(member.tobuf())
    return data.getvalue()


def test_an_archive_that_unpacks_too_large_is_refused_unread(tmp_path):
    with pytest.raises(ArenaError, match="over 128 MiB"):
        laid_out(tmp_path, "1.tar", tar_of(("bot.py", {"size": 1 << 30})))


def test_only_links_within_the_bot_arrive(tmp_path):
    write({"rival.py": FIRST}, tmp_path)
    links = {"inner": "bot.py", "outer": str(tmp_path / "rival.py"), "up": "../../rival.py"}
    members = [(name, {"type": tarfile.SYMTYPE, "linkname": to}) for name, to in links.items()]
    bot = laid_out(tmp_path, "1.tar", tar_of(("bot.py", {}), *members))
    assert sorted(path.name for path in bot.iterdir()) == ["bot.py", "inner"]
