"""Real databases, each in a temporary folder. A server listens only on a socket there."""

import os
import shutil
import sqlite3
import subprocess
import tempfile
import time
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path

import duckdb
import pytest

from tests.export.reference import plain_rows

sqlite3.register_adapter(datetime, str)


class Database:
    def __init__(self, dialect, connection):
        self.dialect, self._cursor = dialect, connection if dialect == "duckdb" else connection.cursor()

    def run(self, statement):
        """The result's names, and its rows."""
        self._cursor.execute(statement)
        names = [column[0] for column in self._cursor.description or ()]
        return names, [list(row) for row in self._cursor.fetchall()] if names else []

    def name(self, text):
        quote = "`" if self.dialect == "mysql" else '"'
        return quote + text.replace(quote, 2 * quote) + quote

    def create(self, table, types, rows):
        """`types` has each column's, by name."""
        columns = ", ".join(f"{self.name(name)} {kind}" for name, kind in types.items())
        self.run(f"DROP TABLE IF EXISTS {self.name(table)}")
        self.run(f"CREATE TABLE {self.name(table)} ({columns})")
        marks = ", ".join(["?" if self.dialect in ("sqlite", "duckdb") else "%s"] * len(types))
        values = ", ".join([f"({marks})"] * len(rows))
        self._cursor.execute(
            f"INSERT INTO {self.name(table)} VALUES {values}", [c for row in rows for c in row]
        )

    def load(self, table, data):
        """Text ignores case wherever it can, so that a query must see to that itself."""
        rows = plain_rows(data)
        text = "TEXT" + " COLLATE NOCASE" * (self.dialect in ("sqlite", "duckdb"))
        kinds = {"nominal": text, "date": "DATETIME(3)" if self.dialect == "mysql" else "TIMESTAMP"}
        types = {
            a.name: kinds.get(a.kind, "DOUBLE PRECISION" if float in map(type, cells) else "INTEGER")
            for a, cells in zip(data.attributes, zip(*rows, strict=True), strict=True)
        }
        self.create(table, types, rows)


@contextmanager
def connected(dialect):
    with OPENERS[dialect]() as connection:
        yield Database(dialect, connection)


@contextmanager
def _postgres():
    import psycopg

    installed = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    if not (initdb := shutil.which("initdb") or next(reversed(installed), None)):
        pytest.skip("PostgreSQL is not installed")
    with _server_folder() as (folder, user):
        data = f"{folder}/data"
        start = [initdb, "-D", data, "-U", "tester", "-A", "trust", "-E", "UTF8", "--locale=C", "--no-sync"]
        subprocess.run(start, user=user, cwd=folder, check=True, capture_output=True)
        command = [
            Path(initdb).with_name("postgres"),
            "-D",
            data,
            "-F",
            "-h",
            "",
            "-k",
            folder,
            "-c",
            "jit=off",
        ]
        options = {"host": folder, "user": "tester", "dbname": "postgres", "autocommit": True}
        options["prepare_threshold"] = None  # one query reads tables of many shapes
        with _served(command, folder, user, lambda: psycopg.connect(**options), psycopg.Error) as connection:
            yield connection


@contextmanager
def _mysql():
    import pymysql

    if not shutil.which("mysqld"):
        pytest.skip("MySQL is not installed")
    with _server_folder() as (folder, user):
        common = [shutil.which("mysqld"), "--no-defaults", f"--datadir={folder}/data"]
        subprocess.run(
            [*common, "--initialize-insecure"], user=user, cwd=folder, check=True, capture_output=True
        )
        command = [*common, "--skip-networking", "--mysqlx=OFF", f"--socket={folder}/socket"]
        options = {"unix_socket": f"{folder}/socket", "user": "root", "autocommit": True}
        with _served(command, folder, user, lambda: pymysql.connect(**options), pymysql.Error) as connection:
            connection.query("CREATE DATABASE scratch")
            connection.select_db("scratch")
            yield connection


@contextmanager
def _server_folder():
    """Servers refuse to run as root. The path is short, as a socket's must be."""
    user = "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)
        yield folder, user


@contextmanager
def _served(command, folder, user, connect, refusal):
    with subprocess.Popen(command, user=user, cwd=folder, stderr=subprocess.DEVNULL) as server:
        try:
            while True:
                assert server.poll() is None, "the server did not start"
                try:
                    connection = connect()
                    break
                except refusal:
                    time.sleep(0.05)
            with closing(connection):
                yield connection
        finally:
            server.terminate()


OPENERS = {
    "sqlite": lambda: closing(sqlite3.connect(":memory:")),
    "duckdb": lambda: duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False}),
    "postgres": _postgres,
    "mysql": _mysql,
}
