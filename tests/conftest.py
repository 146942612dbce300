import pytest


@pytest.fixture
def cut_short(monkeypatch):
    """Make every search for questions say that it was not complete."""
    from kbedit.consulting import adviser

    rank = adviser.rank
    monkeypatch.setattr(adviser, "rank", lambda *given: rank(*given)._replace(is_partial=True))
