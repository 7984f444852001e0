"""The `crout` command: starts the program that the package carries."""

import os
import signal
import sys
from pathlib import Path

from crout import _blas, _native


def main() -> None:
    if library := _blas.path():
        os.environ["CROUT_BLAS"] = str(library)
    # Python ignores these signals, and the program would inherit that.
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored, signal.SIG_DFL)
    os.execv(Path(_native.__file__).with_name("crout"), ["crout", *sys.argv[1:]])


if __name__ == "__main__":
    main()
