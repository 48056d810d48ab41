"""Passwords: what is allowed, and Argon2id off the event loop."""

import asyncio
import unicodedata
from concurrent.futures import ThreadPoolExecutor

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from arena.competition.names import name_key
from arena.errors import Phrase
from arena.service.errors import Invalid

MIN_PASSWORD_LENGTH = 8
MAX_PASSWORD_LENGTH = 256

HASHER = PasswordHasher()
# Each hash takes 64 MiB, so a crowd waits its turn.
_THREADS = ThreadPoolExecutor(2, thread_name_prefix="passwords")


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
    return await loop.run_in_executor(_THREADS, HASHER.hash, _encoded(password))


async def is_password(password: str, password_hash: str | None) -> bool:
    """With no hash the answer is no, and takes as long."""

    def verify() -> bool:
        if password_hash is None:
            HASHER.hash(_encoded(password))
            return False
        try:
            return HASHER.verify(password_hash, _encoded(password))
        except VerificationError:
            return False

    return await asyncio.get_running_loop().run_in_executor(_THREADS, verify)


def _encoded(password: str) -> bytes:
    # Keyboards differ in whether ñ is one character or two.
    return unicodedata.normalize("NFKC", password).encode(errors="surrogatepass")
