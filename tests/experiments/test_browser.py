"""The report and the dashboard, in headless Chromium."""

import signal
import socket
import subprocess
import time
from contextlib import contextmanager

import psutil
import pytest
from playwright.sync_api import expect, sync_playwright
from support import CHROMIUM, COMMAND

from adcascade.agents import AdNetworkModel
from adcascade.experiments import Scenario, run

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="there is no Chromium on PATH")

SCRIPT = "<script>window.attacked=1</script>"
IMAGE = "<img src=x onerror=window.attacked=1>"
SCENARIO = f"""
title = "{SCRIPT}"
episodes = 3
epochs = 500
policies = [{{ name = "ucb-uw", label = "{IMAGE}" }}, {{ name = "random", label = "$x$ [red]" }}]
network = {{ path = "edges.csv", edges = "influences" }}
clicks = {{ path = "rates.csv" }}
"""
# Its second epoch lasts until the test lets it go on.
SLOW = """import random, time
from pathlib import Path
from adcascade.policies import Policy
class Mine(Policy):
    def choose(self, user, epoch):
        while epoch == 2 and not Path({folder!r}, "go").exists():
            Path({folder!r}, "began").touch()
            time.sleep(0.05)
        return random.randrange(100)
"""
FAULTY = """from adcascade.policies import Policy
class Mine(Policy):
    def choose(self, user, epoch):
        return {1: 0, 2: 0}[epoch]
"""
PATIENCE = 120_000  # Milliseconds. A first step compiles.


@pytest.fixture
def scenario(tmp_path):
    (tmp_path / "edges.csv").write_text(f"source,target\n{SCRIPT},=1+1\n{SCRIPT},$x$\n")
    rates = "".join(f"{user},0.9,0.2\n" for user in (SCRIPT, "=1+1", "$x$"))
    (tmp_path / "rates.csv").write_text(f"user,<b>tea</b>,cake\n{rates}")
    (tmp_path / "study.toml").write_text(SCENARIO)
    return tmp_path / "study.toml"


@pytest.fixture
def page():
    """A page that must raise no error, run none of the user's text, and stay on this machine."""
    errors, outside = [], []

    def refuse(route):
        outside.append(route.request.url)
        route.abort()

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu"])
        page = browser.new_page(viewport={"width": 1400, "height": 900})
        page.set_default_timeout(PATIENCE)
        expect.set_options(timeout=PATIENCE)
        page.on("pageerror", lambda error: errors.append(error))
        page.route(lambda url: not url.startswith(("http://127.0.0.1:", "file:")), refuse)
        yield page
        assert page.evaluate("window.attacked") is None
        browser.close()
    assert (errors, outside) == ([], [])


@contextmanager
def serving(scenario):
    """The server's process and its address. It must print nothing more."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [*COMMAND, "explore", scenario, "--port", str(port), "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as server:
        try:
            assert f"http://127.0.0.1:{port}" in server.stdout.readline().decode()
            sockets = psutil.Process(server.pid).net_connections()
            assert [tuple(s.laddr) for s in sockets] == [("127.0.0.1", port)]
            yield server, f"http://127.0.0.1:{port}"
        finally:
            server.kill()
        assert server.stdout.read().decode() == ""


def press(page, *buttons):
    for name in buttons:
        page.get_by_role("button", name=name, exact=True).click()


def fact(page, name):
    return page.locator(f".fact span:text-is('{name}') + span")


def scenario_of(folder, policy):
    (folder / "mine.py").write_text(policy)
    (folder / "own.toml").write_text('episodes = 1\nepochs = 6\npolicies = ["mine.py:Mine"]')
    return folder / "own.toml"


def wait_for_file(page, path):
    deadline = time.monotonic() + PATIENCE / 1000
    while not path.exists():
        assert time.monotonic() < deadline
        page.wait_for_timeout(50)


def images_loaded(page, selector, count):
    expect(page.locator(selector)).to_have_count(count)
    page.wait_for_function(
        f"[...document.querySelectorAll('{selector}')].every(i => i.naturalWidth)"
    )


def test_the_report_is_one_file_in_which_names_stay_text(page, scenario, tmp_path):
    run(scenario, tmp_path / "results", workers=1)
    page.goto((tmp_path / "results/report.html").rename(tmp_path / "sent.html").as_uri())
    assert page.title() == page.inner_text("h1") == SCRIPT
    assert page.inner_text(".answer strong") == f"{IMAGE} has the lowest full regret"
    for text in (SCRIPT, "<b>tea</b>", "$x$ [red]"):
        assert text in page.inner_text("#influencers")
    assert page.text_content("#reproduce pre:not(#command)").strip() == SCENARIO.strip()
    images_loaded(page, "img", 3)
    page.set_viewport_size({"width": 400, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 400


def test_the_dashboard_steps_and_resets(page, scenario):
    def steps_as_the_model_does(policy, label, seed):
        loaded = Scenario.load(scenario, policies=[policy], seed=seed)
        model = AdNetworkModel.from_scenario(loaded)
        expect(fact(page, "Policy")).to_have_text(label)
        expect(fact(page, "Epoch")).to_have_text("0 of 500")
        for epoch in (1, 2, 3):
            press(page, "Step")
            expect(fact(page, "Epoch")).to_have_text(f"{epoch} of 500")
            model.step()
            expect(fact(page, "Full regret")).to_have_text(f"{model.full_regret:,.0f}")

    with serving(scenario) as (_, address):
        page.goto(address)
        steps_as_the_model_does("ucb-uw", IMAGE, seed=1)
        images_loaded(page, ".panel img", 3)

        page.get_by_label("Policy").click(force=True)
        page.get_by_role("option", name="$x$ [red]").click()
        press(page, "Reset")
        steps_as_the_model_does("random", "$x$ [red]", seed=1)

        page.get_by_label("Seed").fill("many")
        press(page, "Reset")
        expect(page.get_by_text("seed = 'many' is impossible")).to_be_visible()
        expect(page.locator(".panel.wide .key")).to_contain_text([IMAGE, "$x$ [red]"])
        page.get_by_label("Seed").fill("7")
        press(page, "Reset")
        steps_as_the_model_does("random", "$x$ [red]", seed=7)


def test_in_a_slow_epoch_no_buttons_change_the_numbers_and_ctrl_c_ends_the_server(page, tmp_path):
    scenario = scenario_of(tmp_path, SLOW.format(folder=str(tmp_path)))
    with serving(scenario) as (server, address):
        page.goto(address)
        press(page, "Play")
        wait_for_file(page, tmp_path / "began")
        press(page, "Pause", "Play", "Pause", "Step", "Step")
        (tmp_path / "go").touch()
        expect(fact(page, "Epoch")).to_have_text("4 of 6")
        press(page, "Play")
        expect(fact(page, "Epoch")).to_have_text("6 of 6")
        expect(page.get_by_role("button", name="Step")).to_be_disabled()
        regret = run(scenario, workers=1).summary.full_regret[0]
        expect(fact(page, "Full regret")).to_have_text(f"{regret:,.0f}")

        for name in ("go", "began"):
            (tmp_path / name).unlink()
        press(page, "Reset", "Play")
        wait_for_file(page, tmp_path / "began")
        server.send_signal(signal.SIGINT)
        assert server.wait(PATIENCE / 1000) == 0


def test_a_policy_that_raises_is_named_and_can_be_mended(page, tmp_path):
    with serving(scenario_of(tmp_path, FAULTY)) as (_, address):
        page.goto(address)
        press(page, "Play")
        expect(page.get_by_text("KeyError: 3 (mine.py, line 4)")).to_be_visible()
        expect(fact(page, "Epoch")).to_have_text("2 of 6")
        expect(page.get_by_role("button", name="Play")).to_be_disabled()

        (tmp_path / "mine.py").write_text(FAULTY.replace("[epoch]", ".get(epoch, 0)"))
        expect(page.get_by_text("Edited: mine.py")).to_be_visible()
        press(page, "Reset", "Play")
        expect(fact(page, "Epoch")).to_have_text("6 of 6")
        expect(page.locator(".news")).to_have_text("")
