"""Types of command-line arguments, for scripts that run programs in other folders."""

import argparse
import os
import shutil
from pathlib import Path


def path(text: str) -> Path:
    return Path(text).resolve()


def new_folder(text: str) -> Path:
    if path(text).exists():
        raise argparse.ArgumentTypeError(f"{text} exists; name a new folder")
    return path(text)


def program(name: str) -> str:
    """Its absolute path. Links stay, since clang and lld go by the name that they are called."""
    found = shutil.which(name)
    if found is None:
        raise argparse.ArgumentTypeError(f"cannot find the program {name}; give its path")
    return os.path.abspath(found)
