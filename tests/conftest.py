import os
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
if "WINDIR" in os.environ:  # Off screen, Qt does not ask Windows for its fonts.
    os.environ.setdefault("QT_QPA_FONTDIR", str(Path(os.environ["WINDIR"], "Fonts")))
settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def own_state(tmp_path, monkeypatch):
    """Autosaves and logs stay out of the user's own folders."""
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / ".state"))
    for module, name in (("files.autosave", "user_state_path"), ("state.faults", "user_log_path")):
        monkeypatch.setattr(
            f"varsieve.gui.{module}.{name}", lambda *_: tmp_path / ".state" / "VarSieve"
        )


@pytest.fixture
def public_data():
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("The public data sets are not beside this checkout.")
    return folder
