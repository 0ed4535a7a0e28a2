"""Reads a build folder's compile_commands.json."""

import json
import re
import shlex
from dataclasses import dataclass
from pathlib import Path

CXX_SUFFIXES = {".cpp", ".cc", ".cxx", ".c++", ".C"}
OUTPUT_FLAGS = {"-o", "-MF", "-MT"}


@dataclass(frozen=True)
class Entry:
    source: str
    folder: str
    command: tuple[str, ...]  # Without the flags that name outputs.

    @property
    def is_cxx(self) -> bool:
        return Path(self.source).suffix in CXX_SUFFIXES


def without_outputs(words: list[str]) -> tuple[str, ...]:
    return tuple(word for previous, word in zip([""] + words, words)
                 if word != "-MD" and word not in OUTPUT_FLAGS and previous not in OUTPUT_FLAGS)


def read_entries(build: Path, match: str) -> list[Entry]:
    """The compiles of the sources whose paths the expression finds."""
    return [Entry(entry["file"], entry["directory"],
                  without_outputs(entry.get("arguments") or shlex.split(entry["command"])))
            for entry in json.loads((build / "compile_commands.json").read_text())
            if re.search(match, entry["file"])]
