import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture
def no_report(monkeypatch):
    """Figures take most of a tiny study's time, and have tests of their own."""
    monkeypatch.setattr("adcascade.experiments.report.report_files", lambda results: [])
