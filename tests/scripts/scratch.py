"""A test case with a scratch folder, whose bin/ comes first on the PATH of the programs that it runs."""

import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


class ScratchTest(unittest.TestCase):
    def setUp(self):
        self.root = Path(tempfile.mkdtemp()).resolve()
        self.addCleanup(shutil.rmtree, self.root)

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def read(self, name):
        return (self.root / name).read_text()

    def program(self, name, body):
        self.write(name, f"#!/bin/sh\n{body}\n").chmod(0o755)

    def copy(self, *names):
        for name in names:
            shutil.copymode(ROOT / name, self.write(name, (ROOT / name).read_text()))

    def call(self, *command, status=0):
        """Requires the exit status, and returns all that the command printed."""
        environment = {name: value for name, value in os.environ.items() if not name.startswith(("CROUT_", "CMAKE_"))}
        environment["PATH"] = f"{self.root}/bin:{environment['PATH']}"
        done = subprocess.run(
            command, cwd=self.root, env=environment, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        )
        self.assertEqual(done.returncode, status, done.stdout)
        return done.stdout
