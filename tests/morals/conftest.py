import pytest

from tests.morals.definitions import definitions


@pytest.fixture
def lesson(request):
    """The definitions of the lesson that the test's file is named after."""
    return definitions(request.path.stem.removeprefix("test_"))


@pytest.fixture(params=[1, 2, 3])
def seed(request):
    """Seeds other than the one whose results the lessons print."""
    return request.param
