"""The data files of installed packages. None of their code is run."""

from importlib.metadata import distribution
from pathlib import Path


def data_path(package: str, relative: str) -> Path:
    return Path(str(distribution(package).locate_file(relative)))
