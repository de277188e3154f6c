import pytest


@pytest.fixture(scope="session", autouse=True)
def own_home(tmp_path_factory):
    """No test may touch the work of whoever runs it."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FITLINE_HOME", str(tmp_path_factory.mktemp("home")))
        yield
