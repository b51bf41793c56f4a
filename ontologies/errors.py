"""The one base exception, kept in the lowest layer so that all three packages share it."""


class EnseigneError(Exception):
    """A failure whose message names its cause and is fit to show to a user."""


class InputError(EnseigneError):
    """A file, option or query that cannot be used as given."""


class ServiceError(EnseigneError):
    """An outside service failed, or may not be reached."""


class OfflineError(ServiceError):
    """The work needs a service that `--offline` forbids: trying it again as it is cannot help."""
