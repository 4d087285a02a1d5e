"""A throwaway PostgreSQL server, from the programs installed on this machine.

`python -m tests.support.postgres COMMAND...` runs the command with TEST_POSTGRES_URL set to one.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.service import free_port

_FOLDERS = [*map(str, Path("/usr/lib/postgresql").glob("*/bin")), os.environ["PATH"]]
PG_CTL = shutil.which("pg_ctl", path=os.pathsep.join(_FOLDERS))


class Postgres:
    def __enter__(self):
        self._folder, port = tempfile.mkdtemp(), free_port()
        self._user = "postgres" if os.geteuid() == 0 else None  # It refuses to run as root.
        if self._user:
            shutil.chown(self._folder, self._user)
        self._options = f"-p {port} -k {self._folder}"
        self.url = f"postgresql://postgres@127.0.0.1:{port}/postgres"
        self._control("init", "-o", "--auth trust --encoding UTF8 --username postgres --no-sync")
        self.start()
        return self

    def __exit__(self, *error):
        if Path(self._folder, "data", "postmaster.pid").exists():
            self.crash()
        shutil.rmtree(self._folder)

    def start(self):
        self._control("start", "-l", "log", "-o", self._options)

    def crash(self):
        """Stops at once, so that the next start has to recover."""
        self._control("stop", "-m", "immediate")

    def _control(self, *arguments):
        command = [PG_CTL, "-s", "-D", "data", *arguments]
        subprocess.run(command, cwd=self._folder, user=self._user, check=True)


if __name__ == "__main__":
    with Postgres() as server:
        status = subprocess.call(sys.argv[1:], env={**os.environ, "TEST_POSTGRES_URL": server.url})
    sys.exit(status)
