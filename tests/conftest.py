import pytest
from project import Project


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.fixture
def anyio_backend():
    return "asyncio"
