"""The envelope of everything we save: a kind, a format version and a checksum.

The content is msgpack of plain data and NumPy arrays, never pickle.
"""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import srsly

from ..errors import SavedDataError
from .atomic import atomic_file


@dataclass(frozen=True)
class SavedFormat:
    """One header line, `spacy-kcrf KIND VERSION SHA256`, then the content."""

    kind: str
    version: int
    remedy: str

    def dumps(self, data: dict[str, Any]) -> bytes:
        content: bytes = srsly.msgpack_dumps(data)
        checksum = hashlib.sha256(content).hexdigest()
        return f"spacy-kcrf {self.kind} {self.version} {checksum}\n".encode() + content

    def loads(self, saved: bytes, source: str = "The data") -> dict[str, Any]:
        header, _, content = saved.partition(b"\n")
        match header.split(b" "):
            case [b"spacy-kcrf", kind, version, checksum] if (
                kind == self.kind.encode() and version.isdigit()
            ):
                pass
            case _:
                raise SavedDataError(
                    f"{source} is not a saved {self.kind}, or its start is damaged. "
                    f"{self.remedy}"
                )
        if int(version) > self.version:
            raise SavedDataError(
                f"{source} has {self.kind} format {int(version)}, and this release "
                f"reads up to format {self.version}. Upgrade spacy-kcrf."
            )
        if int(version) < 1 or hashlib.sha256(content).hexdigest().encode() != checksum:
            raise SavedDataError(
                f"{source} is truncated or altered: its checksum does not match. "
                f"{self.remedy}"
            )
        data: dict[str, Any] = srsly.msgpack_loads(content)
        return data

    def write(self, path: Path, data: dict[str, Any]) -> None:
        with atomic_file(path) as draft:
            draft.write_bytes(self.dumps(data))

    def read(self, path: Path) -> dict[str, Any]:
        if not path.is_file():
            raise SavedDataError(f"{path} is missing. {self.remedy}")
        return self.loads(path.read_bytes(), str(path))
