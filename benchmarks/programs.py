"""Finds a program that the command line names, for scripts that run it in other folders."""

import argparse
import os
import shutil


def program(name: str) -> str:
    """Its absolute path. Links stay, since clang and lld go by the name that they are called."""
    found = shutil.which(name)
    if found is None:
        raise argparse.ArgumentTypeError(f"cannot find the program {name}; give its path")
    return os.path.abspath(found)
