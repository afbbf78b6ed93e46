"""Stop a small file from taking all memory. Real data stays far below these limits."""

from ..support import memory
from ..support.errors import InputError

MOST_EXPANSION = 200  # edge lists shrink about 4 times, and XML about 30
ALWAYS_UNPACKED = 1 << 25  # bytes of memory
LONGEST_LINE = 1 << 22
MOST_COLUMNS = 100_000
MOST_COMMENTS_ON_TOP = 100_000
DEEPEST_XML = 100
MOST_UNLISTED_USERS = 1_000_000
ROW_BYTES = 50


def check_room(needed: int) -> None:
    if needed > (free := memory.available_bytes()):
        raise InputError(
            f"reading it needs over {memory.gigabytes(needed)} of memory, and "
            f"{memory.gigabytes(free)} is free; use a part of the data, or a larger machine"
        )


def check_expansion(unpacked: int, packed: int, cost: int = 2) -> None:
    if unpacked > max(ALWAYS_UNPACKED / cost, MOST_EXPANSION * packed):
        raise InputError(
            f"it unpacks to over {MOST_EXPANSION} times its size, which real data does not; "
            "if you trust it, save it unpacked"
        )


def check_claim(users: int, file_bytes: int) -> None:
    """Refuse a header that claims far more users than its file could mention."""
    if users > MOST_UNLISTED_USERS + file_bytes:
        raise InputError(
            f"the header claims {users:,} users in a file of {file_bytes:,} bytes; correct it"
        )
