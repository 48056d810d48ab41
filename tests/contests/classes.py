"""A class's files, in the folder where the `arena` fixture runs."""

import csv
import io
import zipfile
from pathlib import Path

FIRST = "def decide(turn):\n    return turn.legal_actions[0]\n"


def write(files, folder=Path()):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def write_contest(hand_ins, roster, more="turn_seconds = 90"):
    """`roster` gives each student's name by id."""
    write(hand_ins, Path("in"))
    rows = "".join(f"{name},{id}\n" for id, name in roster.items())
    terms = 'name = "Final"\nvariant = "truco-2p-15"\nentrants_from = "in"\nroster = "roster.csv"'
    write({"roster.csv": f"name,id\n{rows}", "final.toml": f"{terms}\n{more}\n"})


def results():
    with Path("results.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["id"] or row["name"]: row for row in csv.DictReader(file)}
