import hypothesis
import pytest
from places import PLACES, Place

hypothesis.settings.register_profile(
    "crout", deadline=None, derandomize=True, suppress_health_check=[hypothesis.HealthCheck.too_slow]
)
hypothesis.settings.load_profile("crout")


def pytest_configure(config):
    config.addinivalue_line("filterwarnings", "error::crout.LinAlgWarning")


@pytest.fixture(scope="session", params=PLACES)
def place(request):
    return Place(request.param)
