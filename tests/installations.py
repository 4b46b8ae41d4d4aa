"""Real installations for the tests: one process, or seven on PostgreSQL and MinIO."""

import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import psycopg

import emenda
from emenda_common.settings import SERVICES, Settings
from needs import lacking

COMMAND = [sys.executable, "-m", "emenda"]
_handed_out = set()


def free_port():
    """Below the ports that the system gives to connections, and apart for each test worker."""
    worker = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0")[2:]) % 10
    while True:
        port = 20_000 + 1000 * worker + secrets.randbelow(1000)
        with socket.socket() as probe, suppress(OSError):
            probe.bind(("127.0.0.1", port))
            if port not in _handed_out:
                _handed_out.add(port)
                return port


def until(condition, seconds=120, errors=()):
    deadline = time.monotonic() + seconds
    while True:
        with suppress(*errors):
            if result := condition():
                return result
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)


def environment(**settings):
    inherited = {key: value for key, value in os.environ.items() if not key.startswith("EMENDA_")}
    return inherited | {f"EMENDA_{name.upper()}": str(value) for name, value in settings.items()}


def run(*arguments, env=None, stdin=b"", status=0):
    """Run the command. Its output is left as bytes, and its messages become text."""
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)], input=stdin, capture_output=True, env=env or environment()
    )
    done.stderr = done.stderr.decode()
    assert "Traceback" not in done.stderr, done.stderr
    assert done.returncode == status, done.stderr
    return done


class Process:
    def __init__(self, command, log, **options):
        self._command, self.log, self._options = [str(part) for part in command], log, options
        self.start()

    def start(self):
        with self.log.open("ab") as log:
            self.child = subprocess.Popen(self._command, stdout=log, stderr=log, **self._options)

    def kill(self):
        self.child.kill()
        self.child.wait()

    def stop(self):
        self.child.terminate()
        return self.child.wait(60)


class Installation:
    def __init__(self, folder, port=None):
        folder.mkdir(exist_ok=True)
        self.folder, self.token, self.port = folder, secrets.token_hex(16), port or free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.client = emenda.Client(self.url, self.token, local=True)
        self.http = httpx.Client(base_url=self.url, trust_env=False, timeout=60)
        self.bearer = {"Authorization": f"Bearer {self.token}"}
        self.processes = {}

    def run(self, *arguments, settings=None, **options):
        env = environment(url=self.url, token=self.token, **settings or {})
        return run(*arguments, env=env, **options)

    def wait(self):
        def ready():
            for process in self.processes.values():
                assert process.child.poll() is None, process.log.read_text()[-2000:]
            return [self.client.corpora(), self.client.models()]

        until(ready, errors=[emenda.Unavailable])

    def close(self):
        for process in self.processes.values():
            process.kill()


class OneProcess(Installation):
    def __init__(self, folder, port=None, **settings):
        super().__init__(folder, port)
        self.home = folder / "home"
        self.settings = Settings(home=self.home)
        self.server = self.processes["all"] = Process(
            [*COMMAND, "serve", "--port", self.port],
            folder / "server.log",
            env=environment(home=self.home, token=self.token, **settings),
        )
        self.wait()

    def metrics(self):
        return self.http.get("/metrics", headers=self.bearer).text


class Separate(Installation):
    def __init__(self, folder, postgres, minio, **settings):
        super().__init__(folder)
        name = f"test{secrets.token_hex(4)}"
        self.internal_token = secrets.token_hex(16)
        self.ports = {service: free_port() for service in SERVICES}
        self.metrics_ports = {service: free_port() for service in (*SERVICES, "web")}
        stores = {"database_url": postgres.new_database(name), "s3_bucket": name, **minio.settings}
        self.settings = Settings(**stores)
        addresses = {service: f"localhost:{port}" for service, port in self.ports.items()}
        self.variables = {
            "home": folder / "unused",
            "token": self.token,
            "internal_token": self.internal_token,
            "addresses": json.dumps(addresses),
            **stores,
            **settings,
        }
        for service, port in (self.ports | {"web": self.port}).items():
            self.processes[service] = Process(
                [*COMMAND, "serve", "--service", service, "--port", port],
                folder / f"{service}.log",
                env=environment(metrics_port=self.metrics_ports[service], **self.variables),
            )
        for port in self.ports.values():
            until(lambda port=port: listening(port))
        self.wait()

    def metrics(self, service="controller"):
        return self.http.get(f"http://127.0.0.1:{self.metrics_ports[service]}").text


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Postgres:
    def __init__(self, folder):
        debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
        initdb = shutil.which("initdb") or (debian and debian[-1])
        if not initdb:
            lacking("PostgreSQL's server is not installed (Debian: postgresql)")
        programs, self.port = Path(initdb).resolve().parent, free_port()
        # PostgreSQL refuses to run as root.
        user = {"user": "postgres", "cwd": folder} if os.geteuid() == 0 else {}
        if user:
            shutil.chown(folder, "postgres")
        options = ["-U", "emenda", "-A", "trust", "-E", "UTF8", "--no-sync", folder / "data"]
        subprocess.run([programs / "initdb", *options], check=True, capture_output=True, **user)
        # A zone other than UTC shows up times that lose theirs.
        options = ["-h", "127.0.0.1", "-p", self.port, "-k", folder, "-c", "timezone=Asia/Kolkata"]
        self.process = Process(
            [programs / "postgres", "-D", folder / "data", *options], folder / "log", **user
        )
        self.wait()

    def url(self, database="postgres"):
        return f"postgresql://emenda@127.0.0.1:{self.port}/{database}"

    def wait(self):
        until(
            lambda: psycopg.connect(self.url()).close() or True, errors=[psycopg.OperationalError]
        )

    def new_database(self, name):
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def stop(self):
        self.process.child.send_signal(2)  # the fast shutdown, which does not wait for clients
        self.process.child.wait(60)


class Minio:
    def __init__(self, folder):
        if not (program := shutil.which("minio")):
            lacking("MinIO's server is not on PATH (conda-forge: minio-server)")
        self.folder = folder
        port, secret = free_port(), secrets.token_hex(16)
        url = f"http://127.0.0.1:{port}"
        self.settings = {"s3_url": url, "s3_access_key": "emenda", "s3_secret_key": secret}
        own = {"ROOT_USER": "emenda", "ROOT_PASSWORD": secret, "BROWSER": "off", "UPDATE": "off"}
        self.process = Process(
            [program, "server", "--quiet", "--address", f"127.0.0.1:{port}", folder / "data"],
            folder / "log",
            env=os.environ | {f"MINIO_{key}": value for key, value in own.items()},
        )
        ready = f"{url}/minio/health/cluster"
        until(lambda: httpx.get(ready, trust_env=False).is_success, errors=[httpx.TransportError])

    def stop(self):
        self.process.kill()


@contextmanager
def running(kind):
    with tempfile.TemporaryDirectory() as folder:
        server = kind(Path(folder))
        try:
            yield server
        finally:
            server.stop()
