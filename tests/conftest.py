import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption(
        "--draws", help="FIRST:LAST, other seeds for each shape of tests/test_combinations.py"
    )


@pytest.fixture
def no_report(monkeypatch):
    """Figures take most of a tiny study's time, and have tests of their own."""
    monkeypatch.setattr("adcascade.experiments.study.report_files", lambda results: [])


@pytest.fixture
def computed(monkeypatch):
    """The (policy, episode) pairs that really run, in this process."""
    from adcascade.experiments.running import tasks

    pairs, original = [], tasks.run_episode

    def noted(cell, episode):
        pairs.append((cell.policy.label, episode))
        return original(cell, episode)

    monkeypatch.setattr(tasks, "run_episode", noted)
    return pairs
