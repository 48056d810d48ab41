"""The real commands as real processes, around one PostgreSQL database."""

import contextlib
import itertools
import subprocess
import sys
from pathlib import Path

import psycopg

from tests.bots import eventually


class Cluster:
    def __init__(self, folder, url):
        self.folder, self.url = Path(folder), url
        self._started, self._numbers = [], itertools.count()

    def start(self, *arguments):
        """Its output goes to a file, so that nothing waits on a pipe that nobody reads."""
        log = self.folder / f"{next(self._numbers)}-{arguments[0]}.log"
        with log.open("wb") as output:
            command = [sys.executable, "-u", "-m", "arena", *map(str, arguments)]
            process = subprocess.Popen(command, cwd=self.folder, stdout=output, stderr=output)
        process.log = log
        self._started.append(process)
        return process

    def arena(self, *arguments):
        pooler = ("--database-pooler", self.url.pooler.text) if self.url.pooler else ()
        return self.start(*arguments, "--database", self.url.text, *pooler)

    def bot(self, source):
        (path := self.folder / f"bot_{next(self._numbers)}.py").write_text(source)
        return self.start("bot", "serve", path, "--port", 0)

    def rows(self, query, *values):
        with psycopg.connect(self.url.text) as connection:
            return connection.execute(query, values).fetchall()

    def close(self):
        for process in self._started:
            process.kill()
            process.wait()


def said(process, words):
    """The last word of the process's first line that holds these, once there is one."""

    def look():
        has_ended, text = process.poll() is not None, process.log.read_text()
        line = next((line for line in text.split("\n")[:-1] if words in line), None)
        assert line or not has_ended, text
        return line

    return eventually(look).split()[-1]


@contextlib.contextmanager
def cluster_in(folder, url):
    with contextlib.closing(Cluster(folder, url)) as cluster:
        yield cluster
