from scratch import ROOT, ScratchTest

LIBRARY = [
    "api",
    "dispatch",
    "streaming",
    "checking",
    "algorithms",
    "cpu",
    "cuda",
    "checking/device",
    "backend",
    "base",
    "common",
]
CLIENTS = ["cli", "bindings", "lapack", "mpi", "examples", "bench"]


def allowed(layer, other):
    """The rule in other terms than the script's table."""
    if other in (layer, "common"):
        return True
    if layer in CLIENTS or other in CLIENTS:
        return False
    if "io" in (layer, other):
        return (layer, other) in {("io", "base"), ("api", "io")}
    if other in ("cpu", "cuda"):
        return layer in ("api", "dispatch")
    return LIBRARY.index(other) > LIBRARY.index(layer)


class Layers(ScratchTest):
    def check(self, status):
        return self.call(ROOT / "scripts/check-layers", self.root, status=status)

    def test_every_pair_of_layers(self):
        folders = {layer: f"src/{layer}" for layer in (*LIBRARY, "io")} | {client: client for client in CLIENTS}
        self.write("include/crout.h", "")
        for folder in folders.values():
            self.write(f"{folder}/own.h", '#include "crout.h"\n')
            self.write(f"{folder}/all.c", "".join(f'#include "{other}/own.h"\n' for other in folders))
        wanted = {
            f"{folder}/all.c:{line}: {folder} may not include {folders[other]}/own.h"
            for layer, folder in folders.items()
            for line, other in enumerate(folders, 1)
            if not allowed(layer, other)
        }
        self.assertEqual(set(self.check(1).splitlines()[:-1]), wanted)

    def test_every_spelling_is_caught(self):
        self.write("src/api/deep/job.h", "")
        for line in (
            '#include "../api/deep/job.h"',
            '#include "base/../api/deep/job.h"',
            "#include <api/deep/job.h>",
            "#include <../src/api/deep/job.h>",
            '  #  include"src/api/deep/job.h"',
            '#include "job.h"',
            "#include <deep/job.h>",
            '#define TEMPLATE "api/deep/job.h"',
        ):
            with self.subTest(line):
                self.write("src/base/view.cuh", line)
                self.assertIn("src/base/view.cuh:1: src/base may not include src/api/deep/job.h", self.check(1))

    def test_system_generated_and_installed_headers_pass(self):
        self.write("src/base/error.h", "")
        self.write("lapack/crout_lapack.h", "")
        self.write("mpi/main.c", '#include <error.h>\n#include "commit.h"\n#include "crout_lapack.h"\n')
        self.check(0)

    def test_a_file_in_no_layer_fails(self):
        self.write("src/new/thing.c", "")
        self.assertIn("src/new/thing.c: this file is in no layer", self.check(1))

    def test_an_empty_tree_fails(self):
        self.check(2)
