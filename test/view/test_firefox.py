"""The page in a stock Firefox, which Playwright cannot drive: this speaks WebDriver BiDi."""

import itertools
import json
import shutil
import subprocess
import time

import numpy as np
import pytest
from pages import EPOCH, scene, write_page

from ros2_skaa.formats.label_csv import read_labels
from ros2_skaa.view.video import copied_video


def until(condition):
    deadline = time.monotonic() + 120
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return value


@pytest.fixture
def firefox(tmp_path):
    """A function that sends a command to its one tab. Downloads go to `tmp_path`."""
    program = shutil.which("firefox-esr")
    if program is None:
        pytest.skip("there is no firefox-esr on PATH")
    from websockets.sync.client import connect

    (profile := tmp_path / "profile").mkdir()
    settings = {
        "network.dns.disabled": True,
        "network.proxy.type": 0,
        "browser.download.folderList": 2,
        "browser.download.dir": str(tmp_path),
    }
    lines = (f"user_pref({json.dumps(list(pair))[1:-1]});\n" for pair in settings.items())
    (profile / "user.js").write_text("".join(lines))
    command = [program, "--headless", "--profile", profile, "--remote-debugging-port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = next(line for line in process.stderr if "BiDi listening" in line).split()[-1]
            with connect(f"{address}/session", proxy=None, open_timeout=120) as socket:
                numbers = itertools.count()

                def send(method, **params):
                    socket.send(
                        json.dumps({"id": next(numbers), "method": method, "params": params})
                    )
                    reply = json.loads(socket.recv(120))
                    assert reply["type"] == "success", reply
                    return reply["result"]

                send("session.new", capabilities={})
                tab = send("browsingContext.create", type="tab")
                yield lambda method, **params: send(method, **tab, target=tab, **params)
        finally:
            process.terminate()


def test_firefox_plays_the_video_and_labels_by_mouse(firefox, tmp_path):
    def evaluate(expression):
        reply = firefox("script.evaluate", expression=expression, awaitPromise=False)
        return reply["result"].get("value")

    def drag(selector, start, end):
        """Between two shares of an element's width."""
        found = f"JSON.stringify(document.querySelector({selector!r})?.getBoundingClientRect())"
        box = json.loads(until(lambda: evaluate(found)))
        first, last = (
            {"type": "pointerMove", "x": int(box["x"] + at * box["width"]), "y": int(box["y"] + 9)}
            for at in (start, end)
        )
        steps = [
            first,
            {"type": "pointerDown", "button": 0},
            last,
            {"type": "pointerUp", "button": 0},
        ]
        firefox("input.performActions", actions=[{"type": "pointer", "id": "a", "actions": steps}])

    frames, page = scene(), tmp_path / "take.html"
    stamps = [frame.stamp for frame in frames]
    video = copied_video(((s, np.zeros((48, 64, 3), np.uint8)) for s in stamps), stamps, page)
    write_page(page, None, frames, video=video)
    firefox("browsingContext.navigate", url=page.as_uri(), wait="complete")
    drag(".labels .track", 0.2, 0.4)
    drag("#names button", 0.5, 0.5)
    drag("#play", 0.5, 0.5)
    until(lambda: evaluate("document.getElementById('video').played.length"))
    firefox("browsingContext.reload", wait="complete")
    until(lambda: evaluate("document.getElementById('count').textContent") == "1 label, not saved")
    drag("#save", 0.5, 0.5)
    saved = tmp_path / "take.labels.csv"
    until(lambda: saved.exists() and saved.stat().st_size)
    (row,) = read_labels(saved)
    assert (row.action, row.person) == ("wave", "7")
    assert (row.start - EPOCH, row.end - EPOCH) == pytest.approx((2, 4), abs=0.05)
