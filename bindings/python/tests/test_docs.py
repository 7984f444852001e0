"""Runs each example of the README and the pages on Python on its own."""

import doctest
import re
from pathlib import Path

import numpy as np
import pytest
from places import Place

import crout

ROOT = Path(__file__).parents[3]
PAGES = "".join(page.read_text() for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))))
EXAMPLES = re.findall(r"```pycon\n(.*?)```", PAGES, re.DOTALL)


@pytest.mark.parametrize("example", EXAMPLES, ids=[f"example {i + 1}" for i in range(len(EXAMPLES))])
def test_example(example):
    for library in re.findall(r"import (torch|cupy|jax)", example):
        pytest.importorskip(library)
    if "cuda" in example or "cupy" in example:
        Place("numpy_cuda")
    test = doctest.DocTestParser().get_doctest(example, {"np": np, "crout": crout}, "example", None, 0)
    outcome = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test)
    assert outcome.attempted > 0
    assert outcome.failed == 0
