"""Serves the dashboard to this machine only."""

import os
import socket
import warnings
import webbrowser
from contextlib import suppress
from importlib.util import find_spec

from ...environments import InputError
from ..cli.terminal import say
from .controls import DEFAULT_SCENARIO, SCENARIO_VARIABLE, first_load

HOST = "127.0.0.1"


def serve(scenario: str | None, port: int, browser: bool) -> None:
    """Show a scenario file or a bundled one, until interrupted."""
    if not find_spec("solara"):
        raise InputError('the dashboard needs an extra; run pip install ".[viz]" in the checkout')
    scenario = scenario or DEFAULT_SCENARIO
    first_load(scenario)  # A mistake in it belongs on the terminal, not in the page.
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        reason = os.strerror(error.errno or 0)
        raise InputError(f"cannot listen on port {port}: {reason}; choose another --port") from None

    # Solara reads its settings when it is imported, and its telemetry is on by default.
    os.environ |= {
        SCENARIO_VARIABLE: scenario,
        "SOLARA_APP": f"{__package__}.app",
        "SOLARA_MODE": "production",
        "SOLARA_TELEMETRY_MIXPANEL_ENABLE": "false",
        "SOLARA_THEME_SHOW_BANNER": "false",
        "SOLARA_KERNEL_CULL_TIMEOUT": "5m",
    }
    # Solara's wish for HTTPS on localhost is not the user's to mend.
    warnings.filterwarnings("ignore", "Cookies with samesite=none")
    import uvicorn
    from solara.server.starlette import app

    url = f"http://{HOST}:{port}"
    say(f"The dashboard is at {url}; Ctrl-C stops it.")
    if browser:
        webbrowser.open(url)
    with listener, suppress(KeyboardInterrupt):
        config = uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=2)
        uvicorn.Server(config).run([listener])
