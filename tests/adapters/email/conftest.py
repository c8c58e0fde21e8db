import pytest


@pytest.fixture
def mailbox(emulator):
    return emulator.new_account()
