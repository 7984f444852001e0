import os

import hypothesis
import pytest
from places import PLACES, Place

# JAX would otherwise take most of the card from the other libraries.
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
hypothesis.settings.register_profile(
    "crout", deadline=None, derandomize=True, suppress_health_check=[hypothesis.HealthCheck.too_slow]
)
hypothesis.settings.load_profile("crout")


def pytest_configure(config):
    config.addinivalue_line("filterwarnings", "error::crout.LinAlgWarning")
    config.addinivalue_line("markers", "fills_the_gpu: takes all of the GPU's free memory for a moment")


@pytest.fixture(scope="session", params=PLACES)
def place(request):
    return Place(request.param)
