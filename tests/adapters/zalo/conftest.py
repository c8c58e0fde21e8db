import pytest

from adapters.zalo import Zalo
from tests.adapters.support import build


@pytest.fixture
def oa(emulator):
    return emulator.new_account()


@pytest.fixture
def zalo(oa, services):
    return build(Zalo, services, oa.credentials, oa.oa_id)
