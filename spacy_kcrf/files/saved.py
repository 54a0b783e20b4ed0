"""The envelope of everything we save: a kind, a format version and a checksum.

The content is msgpack of plain data and NumPy arrays, never pickle.
"""

import hashlib
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Any, BinaryIO

import srsly

from ..errors import SavedDataError
from .atomic import atomic_file

MAX_HEADER = 200


@dataclass(frozen=True)
class SavedFormat:
    """One header line, `spacy-kcrf KIND VERSION SHA256`, then the content."""

    kind: str
    version: int
    remedy: str

    def dumps(self, data: dict[str, Any]) -> bytes:
        return b"".join(self._parts(data))

    def loads(self, saved: bytes, source: str = "The data") -> dict[str, Any]:
        return self._load(BytesIO(saved), source)

    def write(self, path: Path, data: dict[str, Any]) -> None:
        with atomic_file(path) as draft, draft.open("wb") as file:
            file.writelines(self._parts(data))

    def read(self, path: Path) -> dict[str, Any]:
        if not path.is_file():
            raise SavedDataError(f"{path} is missing. {self.remedy}")
        with path.open("rb", buffering=0) as file:
            return self._load(file, str(path))

    def _parts(self, data: dict[str, Any]) -> tuple[bytes, bytes]:
        content: bytes = srsly.msgpack_dumps(data)
        checksum = hashlib.sha256(content).hexdigest()
        return f"spacy-kcrf {self.kind} {self.version} {checksum}\n".encode(), content

    def _load(self, file: BinaryIO, source: str) -> dict[str, Any]:
        header, content = file.readline(MAX_HEADER).rstrip(b"\n"), file.read()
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
