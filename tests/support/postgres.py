"""A throwaway PostgreSQL server, from the programs installed on this machine.

`python -m tests.support.postgres COMMAND...` runs the command with TEST_POSTGRES_URL set to one.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.support.service import free_port, wait_until

_FOLDERS = [*map(str, Path("/usr/lib/postgresql").glob("*/bin")), os.environ["PATH"]]
PG_CTL = shutil.which("pg_ctl", path=os.pathsep.join(_FOLDERS))
PGBOUNCER = shutil.which("pgbouncer", path=os.pathsep.join(["/usr/sbin", *_FOLDERS]))


class Postgres:
    def __enter__(self):
        self._folder, port = tempfile.mkdtemp(), free_port()
        self._user = "postgres" if os.geteuid() == 0 else None  # It refuses to run as root.
        if self._user:
            shutil.chown(self._folder, self._user)
        self._port = port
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

    @contextmanager
    def pooled(self):
        """The URL of a PgBouncer in transaction mode, with few connections for many clients."""
        port, settings = free_port(), Path(self._folder, "pgbouncer.ini")
        settings.write_text(
            f"[databases]\n* = host=127.0.0.1 port={self._port} user=postgres\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nauth_type = any\n"
            f"unix_socket_dir = {self._folder}\npool_mode = transaction\n"
            "default_pool_size = 5\nserver_round_robin = 1\n"
        )
        with subprocess.Popen([PGBOUNCER, "-q", settings], user=self._user) as pooler:
            try:
                wait_until(Path(self._folder, f".s.PGSQL.{port}").exists)
                yield self.url.replace(f":{self._port}/", f":{port}/")
            finally:
                pooler.kill()

    def _control(self, *arguments):
        command = [PG_CTL, "-s", "-D", "data", *arguments]
        subprocess.run(command, cwd=self._folder, user=self._user, check=True)


if __name__ == "__main__":
    with Postgres() as server:
        status = subprocess.call(sys.argv[1:], env={**os.environ, "TEST_POSTGRES_URL": server.url})
    sys.exit(status)
