"""Fetching and loading spaCy's pipelines."""

import hashlib
import logging
import shutil
import subprocess
import tempfile
from contextlib import suppress
from functools import cache, partial
from importlib.util import find_spec
from itertools import chain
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
_CHECKSUMS = {  # Of the settings and weights, which are the same from either source.
    "en_core_web_sm": "6340f6f8948b6a115219879386fbf564368102c666d566502529059352e74936",
    "de_core_news_sm": "a89dfb9ee86e387e75af920465b9a5ccb490d7f33090fd8d838380a2664b5f71",
    "es_core_news_md": "e9aecf7b85b6fd1089de5e6d64f93014cf5bccfc8a3606852d6ef02c37419cf6",
    "fr_core_news_md": "a0e0b7cb3513fad09897243c4ef82c9cb596871be79d4a67ac69665bb2db7f8b",
    "it_core_news_md": "ef3289d7eb5a509ae030b83aca84446fccf15540bd51893aeb58fd431bb22b61",
    "nl_core_news_md": "5b009157c708f963ebbab7f425e41ff7c603ef12681b68ead783552f8b097a6d",
    "pt_core_news_md": "74329295653e07312ace95201cfb4bd49470d2ba49f9093ee4831d89a26098af",
}

log = logging.getLogger(__name__)


@cache
def load_pipeline(name: str, *, parser: bool = False) -> "spacy.Language":
    """A pipeline that tags, keeps hyphenated words whole, and is fetched on first use.

    Without `parser`, English has `token.tag_` only: its rules for `pos_` cost a third more time.
    """
    import spacy
    from spacy.tokenizer import Tokenizer
    from thinc.api import NumpyOps

    unused = ["ner", "senter", "lemmatizer"]
    if not parser:
        unused += ["parser", "attribute_ruler", "morphologizer" if name.startswith("en_") else "tagger"]
    # A tokenizer compiles its rules anew at every change, so load an empty one, and build ours just once.
    spacy.registry.tokenizers.register("keyext.empty", func=lambda: lambda nlp: Tokenizer(nlp.vocab))
    empty = {"nlp.tokenizer": {"@tokenizers": "keyext.empty"}}
    # "strings" are the 85,000 words that the pipeline was trained on. Tagging needs only its labels.
    nlp = spacy.load(locate(name), exclude=[*unused, "tokenizer", "strings"], config=empty)
    for label in chain.from_iterable(nlp.pipe_labels.values()):
        nlp.vocab.strings.add(label)
    nlp.tokenizer = _tokenizer(nlp)
    # thinc's bundled BLIS has no kernels for recent CPUs; NumPy's BLAS multiplies several times as fast.
    ops = NumpyOps(use_blis=False)
    # On some virtual machines OpenBLAS runs at a third of its speed until it has done one larger product.
    np.ones((400, 400), np.float32) @ np.ones((400, 400), np.float32)
    for _, component in nlp.pipeline:
        for layer in component.model.walk() if hasattr(component, "model") else ():
            layer.ops = ops
    return nlp


def _tokenizer(nlp: "spacy.Language") -> "spacy.tokenizer.Tokenizer":
    """The language's own tokenizer, but for hyphens, slashes and units."""
    from spacy import util
    from spacy.lang.char_classes import ALPHA, ALPHA_LOWER, HYPHENS, UNITS
    from spacy.tokenizer import Tokenizer

    usual = nlp.Defaults
    infixes = [rule for rule in map(str, usual.infixes or ()) if HYPHENS not in rule and "/" not in rule]
    # Dashes still part words, and so does a slash, except in the likes of TCP/IP.
    infixes += [r"--+|[–—]", rf"(?<=[{ALPHA}0-9])[:<>=](?=[{ALPHA}])", rf"/(?=[{ALPHA}][{ALPHA_LOWER}])"]
    infixes.append("['’\"”]/['‘\"“]")
    suffixes = [rule for rule in map(str, usual.suffixes or ()) if UNITS not in rule]  # "5G" is no 5 grams.
    return Tokenizer(
        nlp.vocab,
        rules=usual.tokenizer_exceptions | {word: [{"ORTH": word}] for word in ("C#", "F#")},
        prefix_search=util.compile_prefix_regex(usual.prefixes or ()).search,
        suffix_search=util.compile_suffix_regex(suffixes).search,
        infix_finditer=util.compile_infix_regex(infixes).finditer,
        token_match=usual.token_match,
        url_match=usual.url_match,
    )


def locate(name: str) -> Path:
    """The folder of a pipeline: in its installed package, or else in the cache, fetched if need be."""
    if (package := find_spec(name)) and package.origin:
        return next(Path(package.origin).parent.glob(f"{name}-*"))
    return cached("spacy", f"{name}-{_VERSION}", partial(_fetch, name))


def _fetch(name: str, folder: Path) -> None:
    log.info("Fetching spaCy's pipeline %s, once", name)
    if not _from_conda_forge(name, folder):
        _from_spacy(name, folder)
    files = (
        file
        for pattern in ("config.cfg", "*/model", "vocab/vectors")
        for file in sorted(folder.glob(pattern))
    )
    if hashlib.sha256(b"".join(map(Path.read_bytes, files))).hexdigest() != _CHECKSUMS[name]:
        raise DataError(
            f"The download of {name} has the wrong checksum. Install it: python -m spacy download {name}"
        )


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
