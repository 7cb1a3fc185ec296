"""Fetching files into the cache."""

import hashlib
import logging
import os
import shutil
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from urllib.parse import urlsplit

from hsent_core.cache import cache_dir
from hsent_core.errors import DataError, first_line
from hsent_core.progress import Progress, silent

MAX_DOWNLOAD_BYTES = 4 * 2**30
_CHUNK_BYTES = 2**16
_TIMEOUT_SECONDS = 30

log = logging.getLogger(__name__)


def fetch(url: str, *, sha256: str | None = None, progress: Progress = silent) -> Path:
    """The cached copy of `url`, downloaded on first use, from `HSENT_MIRROR` if that is set.

    The mirror is a base URL or a folder. Only a whole download that matches `sha256` enters the
    cache. Without a checksum, a caller that finds the contents wrong should delete the file.
    """
    import pooch
    from filelock import FileLock

    name = PurePosixPath(urlsplit(url).path).name
    folder = cache_dir("downloads", hashlib.sha256(url.encode()).hexdigest()[:12])
    if mirror := os.environ.get("HSENT_MIRROR"):
        url = f"{mirror.rstrip('/')}/{name}"

    def download(url: str, partial: str, _: object) -> None:
        log.info("Downloading %s", url)
        if "://" not in url:
            shutil.copyfile(Path(url).expanduser(), partial)
            return
        bar = _Bar(url, f"Downloading {name}", progress)
        pooch.HTTPDownloader(bar, chunk_size=_CHUNK_BYTES, timeout=_TIMEOUT_SECONDS)(url, partial, None)

    pooch.get_logger().setLevel(logging.WARNING)  # It prints to standard error by itself.
    remedy = f"Try again, or set HSENT_MIRROR to a base URL or a folder that holds {name}."
    try:
        with FileLock(folder / "lock"):  # The second of two runs waits, then finds the file.
            return Path(pooch.retrieve(url, sha256, name, folder, downloader=download))
    except DataError:
        raise
    except OSError as error:  # Which includes every error of `requests`.
        cause: BaseException = error
        while (
            inner := cause.__cause__ or cause.__context__
        ):  # "Connection refused" lies under several layers.
            cause = inner
        reason = getattr(cause, "strerror", None) or first_line(cause)
        raise DataError(f"Cannot download {url}: {reason}. {remedy}") from error
    except ValueError as error:
        raise DataError(f"The download of {url} has the wrong checksum. {remedy}") from error


@dataclass
class _Bar:
    """What pooch takes for a tqdm bar."""

    url: str
    stage: str
    progress: Progress
    total: int = 0
    done: int = 0

    def update(self, size: int) -> None:
        self.done += size
        if max(self.done, self.total) > MAX_DOWNLOAD_BYTES:
            raise DataError(f"{self.url} is larger than the limit of {MAX_DOWNLOAD_BYTES >> 30} GB.")
        if self.done < self.total or not self.total:
            self.progress(self.stage, self.done, self.total or None)

    def reset(self) -> None:
        self.done = 0

    def close(self) -> None:
        self.progress(self.stage, self.done, self.done)
