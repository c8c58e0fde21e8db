"""For a conftest to take, where the model should quote the messages that it answers."""

import pytest

from tests.emulators.model import echo


@pytest.fixture
def model(model):
    model.default = echo
    return model
