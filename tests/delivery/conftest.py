import pytest
from fetching.conftest import clock, serve  # noqa: F401


@pytest.fixture(autouse=True)
def own_state(monkeypatch, tmp_path):
    """The tester's own webhook and journal are not used."""
    monkeypatch.delenv("TRUSTPROP_WEBHOOK", raising=False)
    monkeypatch.setattr(
        "trustprop.delivery.journal.user_state_path", lambda name: tmp_path / "state"
    )
