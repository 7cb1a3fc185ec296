import signal
import subprocess
import sys

import pytest

SCRIPT = """
import click
from hsent_cli.common import Tool

def chatter():
    while True:
        print("row " * 100)

Tool(commands=[click.Command("run", callback=chatter)])(["run"])
"""


@pytest.mark.parametrize(
    ("stop", "status"), [(lambda p: p.send_signal(signal.SIGINT), 130), (lambda p: p.stdout.close(), 141)]
)
def test_ctrl_c_and_a_closed_pipe_exit_quietly(stop, status):
    listen = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"  # Even under nohup.
    command = [sys.executable, "-c", listen + SCRIPT]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        stop(process)
        if not process.stdout.closed:
            process.stdout.read()
        assert (process.stderr.read(), process.wait()) == (b"", status)
