"""The errors that a user can fix. Each message names the cause and the way out."""


class KcrfError(ValueError):
    """Base of this package's errors. Commands print it with no traceback."""


class InputError(KcrfError):
    """A file, record or argument cannot be used as it stands."""


class PipelineError(KcrfError):
    """A component is untrained, misconfigured or lacks annotation that it needs."""


class SavedDataError(KcrfError):
    """A saved model or index is damaged, or was written by a newer release."""
