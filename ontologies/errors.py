"""The one base exception, and messages that a page can translate. All three packages share them."""

from collections.abc import Iterable


class Message(str):
    """English text that remembers its template and values, so that `kg.core.i18n.translate` can word it again.

    Write `Message("%(name)r is unknown.", name=name)`, and give the template its entry in each catalogue. A number is
    formatted for the language; a value that is itself a message, or an error that holds one, is translated too.
    """

    template: str
    values: dict[str, str | float]

    def __new__(cls, template: str, /, **values: object) -> "Message":
        kept = {name: _plain(value) for name, value in values.items()}
        english = {name: value if isinstance(value, str) else f"{value:,.15g}" for name, value in kept.items()}
        message = super().__new__(cls, template % english if values else template)
        message.template, message.values = template, kept
        return message


def joined(separator: str, parts: Iterable[object]) -> Message:
    """`separator.join(parts)`, in which the messages can still be translated."""
    values = {f"part{index}": part for index, part in enumerate(parts)}
    template = "%(separator)s".join(f"%({name})s" for name in values)
    return Message(template, separator=separator, **values)


def either(choices: Iterable[object]) -> Message:
    """The choices, with "or" between them."""
    return joined(Message(" or "), choices)


def replaced(text: str, old: str, new: str) -> str:
    """`text.replace(old, new)`, after which a message can still be translated."""
    if not isinstance(text, Message):
        return text.replace(old, new)
    words = {name: replaced(value, old, new) for name, value in text.values.items() if isinstance(value, str)}
    return Message(text.template, **(text.values | words))


def _plain(value: object) -> str | float:
    """Text or a number, so that a message can always be pickled."""
    if isinstance(value, EnseigneError):
        return value.message
    return value if isinstance(value, str | int | float) else str(value)


class EnseigneError(Exception):
    """A failure whose text names its cause. If a page may show it, that text is a `Message`."""

    @property
    def message(self) -> str:
        """What `str(error)` says, as a `Message` if it was given as one."""
        return self.args[0] if len(self.args) == 1 and isinstance(self.args[0], Message) else str(self)


class InputError(EnseigneError):
    """A file, option or query that cannot be used as given."""


class ServiceError(EnseigneError):
    """An outside service failed, or may not be reached."""


class OfflineError(ServiceError):
    """The work needs a service that `--offline` forbids: trying it again as it is cannot help."""
