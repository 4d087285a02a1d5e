"""A command that is stopped leaves no half-written file."""

import signal
import subprocess

import pytest

import sentikappa
from sentikappa_service.examples import EXAMPLE
from tests.support.service import COMMAND, environment, wait_until
from tests.support.stand_ins import ChatStandIn


@pytest.mark.parametrize(("how", "code"), [(signal.SIGTERM, 143), (signal.SIGKILL, -9)])
def test_predict_leaves_the_earlier_output_and_nothing_else(tmp_path, monkeypatch, how, code):
    (folder := tmp_path / "out").mkdir()
    (output := folder / "labelled.csv").write_text("earlier")
    with ChatStandIn() as chat:
        for setting in chat.environment.items():
            monkeypatch.setenv(*setting)
        sentikappa.fit(EXAMPLE, "llm").save(model := tmp_path / "model")
        chat.script = chat.hang
        command = [COMMAND, "predict", model, EXAMPLE, "--allow-remote", "--output", output]
        variables = environment(tmp_path, **chat.environment)
        with subprocess.Popen(command, env=variables, cwd=tmp_path) as process:
            wait_until(lambda: chat.calls or process.poll() is not None)
            process.send_signal(how)
            assert process.wait(60) == code
    assert list(folder.iterdir()) == [output]
    assert output.read_text() == "earlier"
