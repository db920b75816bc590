"""Reaching a Dask cluster."""

import logging
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any

from wekaplugin import __version__
from wekaplugin.errors import SetupError

CONNECT_SECONDS = 10
INSTALL_DASK = 'install the dask extra: pip install "wekaplugin[dask]"'


@contextmanager
def connected(address: str, if_lost: str = "") -> Iterator[Any]:
    try:
        from distributed import Client
    except ImportError:
        raise SetupError(f"-scheduler needs Dask; {INSTALL_DASK}") from None
    level = logging.root.manager.disable
    logging.disable()  # Dask logs tracebacks of faults that also arrive as exceptions
    try:
        try:
            client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise SetupError(f"cannot reach a Dask scheduler at {address}: {error}") from None
        with client:
            try:
                yield client
            except (CancelledError, OSError):
                raise SetupError(f"lost the scheduler at {address}{if_lost}") from None
            except ImportError as error:
                raise SetupError(f"install wekaplugin {__version__} on every worker ({error})") from None
    finally:
        logging.disable(level)


def check_version(version: str) -> None:
    """On a worker."""
    if version != __version__:
        raise SetupError(f"a worker has wekaplugin {__version__}, but this is {version}; make them the same")
