import pytest


@pytest.fixture
def no_report(monkeypatch):
    """Figures take most of a tiny study's time, and have tests of their own."""
    monkeypatch.setattr("adcascade.experiments.report.report_files", lambda results: [])
