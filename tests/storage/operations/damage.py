"""Ways to change a backup."""

import io
import tarfile

EMPTY_TABLE = b"PGCOPY\n\xff\r\n\0" + bytes(8) + b"\xff\xff"


def rewritten(content, edit):
    """`edit` changes the list of names and contents; a `TarInfo` in it goes in as it is."""
    with tarfile.open(fileobj=io.BytesIO(content)) as tar:
        members = edit([(info.name, tar.extractfile(info).read()) for info in tar])
    with tarfile.open(fileobj=(result := io.BytesIO()), mode="w:gz", compresslevel=1) as tar:
        for name, data in members:
            info = name if isinstance(name, tarfile.TarInfo) else tarfile.TarInfo(name)
            info.size = len(data)
            tar.addfile(info, io.BytesIO(data))
    return result.getvalue()


def adding(*entries):
    return lambda content: rewritten(content, lambda members: [*members[:-1], *entries, members[-1]])


def replacing(name, edit):
    return lambda content: rewritten(content, lambda members: [(n, edit(d) if n == name else d) for n, d in members])
