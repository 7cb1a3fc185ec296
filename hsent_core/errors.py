"""The errors both tools raise. Each message names the cause and the remedy, in one line."""


class HsentError(ValueError):
    """A problem that the user can fix without reading our code."""


class DataError(HsentError):
    """A file, table, model or download cannot be used. The commands exit with status 1."""


class UsageError(HsentError):
    """An option is wrong, or options contradict each other. The commands exit with status 2."""


def first_line(error: BaseException) -> str:
    """The gist of another library's error, to quote in one of ours."""
    if callable(faults := getattr(error, "errors", None)):  # pydantic's opens with a count of its faults.
        place, message = (
            ".".join(map(str, faults()[0]["loc"])),
            faults()[0]["msg"].removeprefix("Value error, "),
        )
        return f"{place}: {message}" if place else message
    return next(iter(str(error).strip().splitlines()), type(error).__name__).rstrip(".")
