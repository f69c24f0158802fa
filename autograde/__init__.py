"""What a lab notebook calls: `check`, `hint`, `solution`, `progress` and `ready`."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from autograde.study.notebook import check, hint, progress, ready, solution

__all__ = ["check", "hint", "progress", "ready", "solution"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that the command line starts without NumPy.
    if name not in __all__:
        raise AttributeError(f"module 'autograde' has no attribute {name!r}")
    from autograde.study import notebook

    return getattr(notebook, name)
