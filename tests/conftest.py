import os
import uuid
from pathlib import Path

import neo4j
import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

import kgstore
from kgstore.cli import main
from kgstore.server.control import PrivateServer

settings.register_profile(
    "kgstore", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("kgstore")


@pytest.fixture(scope="session", autouse=True)
def home(tmp_path_factory):
    """A store of the tests' own. KGSTORE_TEST_HOME names one to reuse, whose server then stays up between runs."""
    kept = os.environ.get("KGSTORE_TEST_HOME")
    folder = Path(kept).resolve() if kept else tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KGSTORE_HOME", str(folder))
        patch.setenv("KGSTORE_AUTHOR", "tester")
        for variable in ("KGSTORE_URI", "NEO4J_USERNAME", "NEO4J_PASSWORD", "NEO4J_DATABASE"):
            patch.delenv(variable, raising=False)
        yield folder
    if not kept:
        PrivateServer(folder).stop()


@pytest.fixture(scope="session")
def kg(home):
    with kgstore.connect() as store:
        yield store


@pytest.fixture(scope="session")
def credentials(home):
    return PrivateServer(home).start()


@pytest.fixture(scope="session")
def driver(credentials):
    with neo4j.GraphDatabase.driver(
        credentials.uri, auth=("neo4j", credentials.password), notifications_min_severity="OFF"
    ) as bare:
        yield bare


@pytest.fixture
def name():
    return f"t{uuid.uuid4().hex[:10]}"


@pytest.fixture
def cli(home):
    def run(*arguments, input=None):
        return CliRunner().invoke(main, [str(argument) for argument in arguments], input=input, catch_exceptions=False)

    return run


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(os.environ.get("KGSTORE_TEST_DATA") or Path(__file__).parents[2] / "shared" / "data")
    if not folder.is_dir():
        pytest.skip("needs the public data sets; set KGSTORE_TEST_DATA to their folder")
    return folder
