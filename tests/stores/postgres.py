"""PostgreSQL for tests and benchmarks: a shared server's URL, or a cluster of one's own."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
import uuid
from contextlib import contextmanager
from pathlib import Path

import pytest
import sqlalchemy as sa

SERVER = os.environ.get("GRASPKIT_TEST_POSTGRES")


def missing(what):
    if os.environ.get("GRASPKIT_REQUIRE_POSTGRES") == "1":
        pytest.fail(f"PostgreSQL is required: {what}", pytrace=False)
    pytest.skip(f"no PostgreSQL: {what}")


def engine_for(url, **options):
    """An engine as a vendor would make it."""
    url = sa.make_url(url)
    if url.drivername == "postgresql":
        url = url.set(drivername="postgresql+psycopg")
    return sa.create_engine(url, **options)


@contextmanager
def own_schema():
    """The shared server's URL, leading to a new schema that is dropped afterwards."""
    name = f"test_{uuid.uuid4().hex}"
    engine = engine_for(SERVER, isolation_level="AUTOCOMMIT", poolclass=sa.NullPool)
    with engine.connect() as connection:
        connection.exec_driver_sql(f"CREATE SCHEMA {name}")
    try:
        url = sa.make_url(SERVER).update_query_dict({"options": f"-csearch_path={name}"})
        yield url.render_as_string(hide_password=False)
    finally:
        with engine.connect() as connection:
            connection.exec_driver_sql(f"DROP SCHEMA {name} CASCADE")


def programs():
    """The folder of PostgreSQL's server programs, which Debian keeps off the PATH."""
    found = shutil.which("pg_ctl") or max(
        Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"), default=None
    )
    return found and Path(found).resolve().parent


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Cluster:
    """A server on loopback in a temporary folder, which may be crashed and started again."""

    def __enter__(self):
        self._folder = Path(tempfile.mkdtemp(prefix="graspkit-postgres-"))
        self._user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
        if self._user:
            shutil.chown(self._folder, self._user)
        self._port = free_port()
        self.url = f"postgresql://postgres@127.0.0.1:{self._port}/postgres"
        self._run("initdb", "--auth=trust", "--username=postgres", "--encoding=UTF8", "--no-sync")
        self.start()
        return self

    def __exit__(self, *failure):
        if (self._folder / "data" / "postmaster.pid").exists():
            self.crash()
        shutil.rmtree(self._folder)

    def start(self):
        options = f"-p {self._port} -c listen_addresses=127.0.0.1 -c unix_socket_directories=''"
        self._run("pg_ctl", "start", "--wait", "--log=log", "-o", options)

    def crash(self):
        """Stop with no checkpoint, so that the next start must recover from the log."""
        self._run("pg_ctl", "stop", "--wait", "--mode=immediate")

    def _run(self, program, *arguments):
        command = [programs() / program, "--pgdata=data", *arguments]
        subprocess.run(
            command, cwd=self._folder, user=self._user, check=True, stdout=subprocess.DEVNULL
        )


@contextmanager
def pgbouncer(url):
    """The URL of a PgBouncer in transaction mode, which takes its server connections in turn."""
    program = shutil.which("pgbouncer") or shutil.which("pgbouncer", path="/usr/sbin")
    if not program:
        missing("PgBouncer is not installed")
    url, port = sa.make_url(url), free_port()
    target = f"host={url.host} port={url.port or 5432} dbname={url.database} user={url.username}"
    if url.password:
        target += f" password={url.password}"
    if options := url.query.get("options"):  # it refuses these from a client
        target += f" connect_query='SET {options.removeprefix('-c')}'"
    with tempfile.NamedTemporaryFile("w", suffix=".ini") as settings:
        settings.write(
            f"[databases]\n{url.database} = {target}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            "auth_type = any\npool_mode = transaction\nserver_round_robin = 1\n"
            "server_login_retry = 1\n"
        )
        settings.flush()
        user = ["--user=postgres"] if os.geteuid() == 0 else []  # it refuses to run as root
        process = subprocess.Popen([program, "--quiet", *user, settings.name])
        try:
            while not _listens(port):
                assert process.poll() is None, "PgBouncer did not start"
                time.sleep(0.005)
            pooled = url.set(host="127.0.0.1", port=port, query={})
            yield pooled.render_as_string(hide_password=False)
        finally:
            process.kill()
            process.wait()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
