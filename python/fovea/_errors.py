class Error(Exception):
    """Its message gives the file, the cause and the remedy. `code` is as in the JSON lines."""

    code = "internal"


class NotFoundError(Error, FileNotFoundError):
    """No such file, folder or model."""


class InputError(Error, ValueError):
    """A wrong argument, or a picture or model that is damaged, too large or of another format."""


class FileError(Error, OSError):
    """The system refused to read or write."""


_KINDS: dict[str, type[Error]] = {
    "not_found": NotFoundError,
    **dict.fromkeys(["invalid_argument", "unsupported_format", "corrupt", "too_large"], InputError),
    **dict.fromkeys(["unreadable", "write_failed", "disk_full"], FileError),
}


def error_for(code: str, message: str | bytes) -> Error:
    text = message.decode(errors="replace") if isinstance(message, bytes) else message
    error = _KINDS.get(code, Error)(text)
    error.code = code
    return error


def wrong(message: str) -> Error:
    return error_for("invalid_argument", message)
