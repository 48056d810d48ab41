"""Passwords: what is allowed, and Argon2id off the event loop."""

import asyncio
import unicodedata
from concurrent.futures import ThreadPoolExecutor

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from zxcvbn import zxcvbn  # type: ignore[import-untyped]

from arena.competition.names import name_key
from arena.core.errors import Invalid
from arena.errors import Phrase

MIN_PASSWORD_LENGTH = 8
MAX_PASSWORD_LENGTH = 256

HASHER = PasswordHasher()
# Each hash takes 64 MiB, so a crowd waits its turn.
_THREADS = ThreadPoolExecutor(2, thread_name_prefix="passwords")
# zxcvbn keeps the words that it is given in a global.
_JUDGE = ThreadPoolExecutor(1, thread_name_prefix="password-strength")
_LEAST_GUESSES = 10**6
_JUDGED_LENGTH = 32
# zxcvbn tries every reading of these as letters, which takes seconds if there are many.
_STAND_INS = frozenset("@({[<!|$+%")
_MOST_STAND_INS = 5
# What somebody would try first here, and zxcvbn's English lists lack.
_OBVIOUS = (
    *("contraseña", "contrasena", "clave", "secreto", "naipes", "arena", "truco", "tute", "envido"),
    *("hola", "tequiero", "teamo", "argentina", "españa", "boca", "river", "bocajuniors"),
    *("riverplate", "realmadrid", "barcelona", "micontraseña", "miclave"),
)


async def hash_new_password(password: str, name: str) -> str:
    if not MIN_PASSWORD_LENGTH <= len(password) <= MAX_PASSWORD_LENGTH:
        raise Invalid(
            Phrase(
                "a password has from %(least)s to %(most)s characters",
                least=MIN_PASSWORD_LENGTH,
                most=MAX_PASSWORD_LENGTH,
            )
        )
    if name_key(password) == name_key(name):
        raise Invalid("the password cannot be the same as the name")
    loop = asyncio.get_running_loop()
    if await loop.run_in_executor(_JUDGE, _guesses_to_find, password, name) < _LEAST_GUESSES:
        raise Invalid("that password is too easy to guess: try a few unrelated words")
    return await loop.run_in_executor(_THREADS, HASHER.hash, _encoded(password))


async def is_password(password: str, password_hash: str | None) -> bool:
    """With no hash the answer is no, and takes as long."""
    # None that was accepted is this long however it is typed, and composing it would take seconds.
    if len(password) > 4 * MAX_PASSWORD_LENGTH:
        return False

    def verify() -> bool:
        if password_hash is None:
            HASHER.hash(_encoded(password))
            return False
        try:
            return HASHER.verify(password_hash, _encoded(password))
        except VerificationError:
            return False

    return await asyncio.get_running_loop().run_in_executor(_THREADS, verify)


def _guesses_to_find(password: str, name: str) -> float:
    words = [name, name.replace(" ", ""), *name.split(), *_OBVIOUS]
    # zxcvbn takes it that a letter is as long in lower case, which İ is not.
    judged = unicodedata.normalize("NFKC", password)[:_JUDGED_LENGTH].replace("İ", "I")
    while len(_STAND_INS.intersection(judged)) > _MOST_STAND_INS:
        judged = judged[:-1]
    return float(zxcvbn(judged, words)["guesses"])


def _encoded(password: str) -> bytes:
    # Keyboards differ in whether ñ is one character or two.
    return unicodedata.normalize("NFKC", password).encode(errors="surrogatepass")
