"""Unexpected errors: a message for the user, and a log for whoever mends them."""

import faulthandler
import logging
import sys
from collections.abc import Callable
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path

from platformdirs import user_log_path

from varsieve.engine.core.errors import InputError, explain
from varsieve.engine.core.version import VERSION

_log = logging.getLogger("varsieve")


def log_file() -> Path:
    return user_log_path("VarSieve", False) / "varsieve.log"


def logged(error: BaseException) -> InputError:
    """The error as the user should see it."""
    if isinstance(error, InputError):
        return error
    _log.error("An unexpected fault", exc_info=error)
    return InputError(f"{explain(error)} Your work is still here. Details are in {log_file()}.")


def catch_faults(tell: Callable[[str], None]) -> None:
    with suppress(OSError):  # Without a log, the app still works.
        log_file().parent.mkdir(parents=True, exist_ok=True)
        handler = RotatingFileHandler(log_file(), maxBytes=10**6, backupCount=1, encoding="utf-8")
        handler.setFormatter(logging.Formatter(f"%(asctime)s {VERSION} %(message)s"))
        _log.addHandler(handler)
        faulthandler.enable(log_file().with_name("crashes.log").open("a"))
    sys.excepthook = lambda kind, error, traceback: tell(str(logged(error)))
