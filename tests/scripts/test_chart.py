"""scripts/chart, on made-up results in a scratch tree."""

import importlib.util
import re
import unittest

from scratch import ROOT, ScratchTest

CASES = re.findall(r'", "(.*)"}', (ROOT / "bench/list.c").read_text())
HEADER = "# device: X\n# vendor: Y 1.2\nop,type,shape,count,ours_ms,peer,peer_ms,ours_error\n"


@unittest.skipUnless(importlib.util.find_spec("matplotlib"), "needs matplotlib")
class Chart(ScratchTest):
    def setUp(self):
        super().setUp()
        self.copy("scripts/chart", "bench/list.c")
        self.write("README.md", "<!-- results: headline -->\n<!-- /results -->\n")
        (self.root / "docs").mkdir()

    def chart(self, *options, cases=CASES, more="", status=0):
        self.write("bench/results/h100.csv", HEADER + "".join(f"{case},1,peer,2,0.5\n" for case in cases) + more)
        return self.call("scripts/chart", *options, status=status)

    def test_the_headline_gives_ranges_and_the_vendor(self):
        self.chart(more=f"{HEADER}solve,f32,4x1,4194304,0.1,peer,3,0.5\nmul,f64,8192,1,1,peer,2,7\nlu,f32,64,1,0.")
        self.assertRegex(self.read("README.md"), r"Batches of solves \| 4 to \d+ \| 0.100 to 1.00 \| 2.00 to 30.0 \|")
        self.assertIn("int8 tensor cores | 8192 | 1.00 | **wrong result** |", self.read("README.md"))
        self.assertIn("beside Y 1.2.", self.read("README.md"))

    def test_a_range_needs_all_its_cases(self):
        said = self.chart(cases=[case for case in CASES if case != "lu,f64,32768,1"], status=1)
        self.assertIn("lack lu,f64,32768,1", said)

    def test_charts_are_reproducible_and_checked_without_matplotlib(self):
        self.chart()
        first = self.read("docs/factors.svg")
        self.chart()
        self.assertEqual(self.read("docs/factors.svg"), first)

        self.write("scripts/matplotlib.py", "raise ImportError")
        self.chart("--check")
        said = self.chart("--check", more="copy,f32,4,4194304,1,peer,9,0\n", status=1)
        self.assertEqual(said, "docs/batches.svg is out of date\n")
