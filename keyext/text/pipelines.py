"""Fetching and loading spaCy's pipelines."""

import logging
import shutil
import subprocess
import tempfile
from contextlib import suppress
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING
from zipfile import BadZipFile

import numpy as np

from hsent_core.cache import cached
from hsent_core.downloads import fetch
from hsent_core.errors import DataError

if TYPE_CHECKING:
    import spacy

_VERSION = "3.8.0"
_RELEASES = "https://github.com/explosion/spacy-models/releases/download"

log = logging.getLogger(__name__)


@cache
def load_pipeline(name: str, *, parser: bool = False) -> "spacy.Language":
    """A pipeline that tags, keeps hyphenated words whole, and is fetched on first use.

    Without `parser`, English has `token.tag_` only: its rules for `pos_` cost a third more time.
    """
    import spacy
    from spacy.lang.char_classes import ALPHA, ALPHA_LOWER, HYPHENS, UNITS
    from thinc.api import NumpyOps

    unused = ["ner", "senter", "lemmatizer"]
    if not parser:
        unused += ["parser", "attribute_ruler", "morphologizer" if name.startswith("en_") else "tagger"]
    nlp = spacy.load(locate(name), exclude=unused)
    # thinc's bundled BLIS has no kernels for recent CPUs; NumPy's BLAS multiplies several times as fast.
    ops = NumpyOps(use_blis=False)
    # On some virtual machines OpenBLAS runs at a third of its speed until it has done one larger product.
    np.ones((400, 400), np.float32) @ np.ones((400, 400), np.float32)
    for _, component in nlp.pipeline:
        for layer in component.model.walk() if hasattr(component, "model") else ():
            layer.ops = ops
    infixes = [
        rule for rule in map(str, nlp.Defaults.infixes or ()) if HYPHENS not in rule and "/" not in rule
    ]
    # Dashes still part words, and so does a slash, except in the likes of TCP/IP.
    infixes += [r"--+|[–—]", rf"(?<=[{ALPHA}0-9])[:<>=](?=[{ALPHA}])", rf"/(?=[{ALPHA}][{ALPHA_LOWER}])"]
    infixes.append("['’\"”]/['‘\"“]")
    tokenizer = nlp.tokenizer
    assert isinstance(tokenizer, spacy.tokenizer.Tokenizer)
    tokenizer.infix_finditer = spacy.util.compile_infix_regex(infixes).finditer
    suffixes = [rule for rule in map(str, nlp.Defaults.suffixes or ()) if UNITS not in rule]
    tokenizer.suffix_search = spacy.util.compile_suffix_regex(suffixes).search  # "5G" is no five grams.
    for word in ("C#", "F#"):
        tokenizer.add_special_case(word, [{"ORTH": word}])
    return nlp


def locate(name: str) -> Path:
    """The folder of a pipeline: in its installed package, or else in the cache, fetched if need be."""
    if (package := find_spec(name)) and package.origin:
        return next(Path(package.origin).parent.glob(f"{name}-*"))
    return cached("spacy", f"{name}-{_VERSION}", partial(_fetch, name))


def _fetch(name: str, folder: Path) -> None:
    log.info("Fetching spaCy's pipeline %s, once", name)
    if not _from_conda_forge(name, folder):
        _from_spacy(name, folder)


def _from_conda_forge(name: str, folder: Path) -> bool:
    if not (mamba := shutil.which("micromamba") or shutil.which("mamba")):
        return False
    with tempfile.TemporaryDirectory() as scratch:
        prefix = Path(scratch, "env")
        options = ["--yes", "--no-deps", "--override-channels", "--channel", "conda-forge"]
        command = [mamba, "create", *options, "--prefix", str(prefix), f"spacy-model-{name}={_VERSION}"]
        if subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL).returncode:
            return False
        if found := next(prefix.rglob(f"{name}/{name}-{_VERSION}"), None):
            shutil.copytree(found, folder, dirs_exist_ok=True)
        return found is not None


def _from_spacy(name: str, folder: Path) -> None:
    release = f"{name}-{_VERSION}"
    try:
        wheel = fetch(f"{_RELEASES}/{release}/{release}-py3-none-any.whl")
    except DataError as error:
        raise DataError(f"{error} Or install the pipeline: python -m spacy download {name}") from error
    with tempfile.TemporaryDirectory() as scratch:
        with suppress(shutil.ReadError, BadZipFile):
            shutil.unpack_archive(wheel, scratch, "zip")
        wheel.unlink()
        if not Path(scratch, name, release, "config.cfg").is_file():
            raise DataError(f"{wheel.name} holds no pipeline. Install it: python -m spacy download {name}")
        shutil.copytree(Path(scratch, name, release), folder, dirs_exist_ok=True)
