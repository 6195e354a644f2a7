"""Expose the attributes of a widget's immutable state as traits."""

from collections.abc import Callable
from typing import Any, override

import pandas as pd
import traitlets


class StateTrait(traitlets.Any):
    """A trait without storage: it reads the attribute of the same name of its widget's `_state`.

    An assignment passes the transition `setter(state, value)` to the widget's `_apply_transition`.
    Without a `setter`, the trait is read-only.
    """

    def __init__(self, setter: Callable[[Any, Any], Any] | None = None) -> None:
        super().__init__(read_only=setter is None)
        self._setter: Any = setter

    @override
    def get(self, obj: Any, cls: Any = None) -> Any:
        value = getattr(obj._state, str(self.name))
        return value.copy() if isinstance(value, pd.DataFrame) else value

    @override
    def set(self, obj: Any, value: Any) -> None:
        obj._apply_transition(lambda state: self._setter(state, value))


def notify_observers(widget: Any, name: str, old_state: Any) -> None:
    """Notify the observers of the `StateTrait` `name` if its value differs from `old_state`'s."""
    old, new = getattr(old_state, name), getattr(widget, name)
    # Compare reprs, because a missing label does not equal itself.
    if not (old.equals(new) if isinstance(old, pd.DataFrame) else repr(old) == repr(new)):
        change = traitlets.Bunch(name=name, old=old, new=new, owner=widget, type="change")
        widget.notify_change(change)
