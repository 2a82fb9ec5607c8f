"""Files as a team keeps them, some encrypted by the real sops with a key of the test's own."""

from __future__ import annotations

import os
import re
import subprocess
from pathlib import Path

import yaml

from .programs import folder_of, path_with


class Repository:
    def __init__(self, folder: Path) -> None:
        self.folder = folder / "repository"
        self.scratch = folder / "scratch"
        self.scratch.mkdir()
        key = folder / "age.key"
        subprocess.run([folder_of("age") / "age-keygen", "-o", key], check=True, capture_output=True)
        self._recipient = re.search(r"age1\w+", key.read_text())[0]
        self.environ = {
            "PATH": path_with(folder_of("sops"), folder_of("kustomize")),
            "HOME": os.environ["HOME"],
            "SOPS_AGE_KEY_FILE": str(key),
            "TMPDIR": str(self.scratch),
        }

    def write(self, name: str, content: object, sealed: str | None = None) -> Path:
        """`sealed` is a pattern for the keys whose values are encrypted; "." takes all."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, (str, bytes)) else yaml.safe_dump(content, sort_keys=False)
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        if sealed:
            words = ["-e", "-i", "--age", self._recipient, "--encrypted-regex", sealed, path]
            subprocess.run([folder_of("sops") / "sops", *words], check=True, capture_output=True)
        return path

    def files_with(self, text: str) -> list[Path]:
        return [path for path in self.folder.parent.rglob("*") if path.is_file() and text.encode() in path.read_bytes()]
