"""The one error that commands show without a traceback."""

from importlib.util import find_spec


class InputError(ValueError):
    """A fault in the user's files or settings. The message names the place and the way out, never report text."""


def require_at_least(least: int, name: str, value: object) -> None:
    if isinstance(value, bool) or not isinstance(value, int) or value < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}.")


def require_extra(feature: str, extra: str, *modules: str, then: str = "") -> None:
    if not all(map(find_spec, modules)):
        raise InputError(f"{feature} needs an extra. In the checkout, run: pip install '.[{extra}]'{then}")


def require_switch(name: str, value: object) -> None:
    if not isinstance(value, bool):
        raise InputError(f"{name} must be true or false, not {value!r}.")


def require_share(name: str, value: object) -> None:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= 1:
        raise InputError(f"{name} must be a number from 0 to 1, not {value!r}.")
