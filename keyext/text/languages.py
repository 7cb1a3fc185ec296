"""What differs between languages, and loading their spaCy pipelines."""

import logging
import shutil
import subprocess
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING
from zipfile import BadZipFile

from filelock import FileLock

from hsent_core.downloads import cache_dir, fetch
from hsent_core.errors import DataError, UsageError
from hsent_core.files import atomic

if TYPE_CHECKING:
    import spacy

MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_VERSION = "3.8.0"
_RELEASES = "https://github.com/explosion/spacy-models/releases/download"

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Language:
    code: str
    pipeline: str
    links: str
    """The prepositions that join two nouns into one term, as in "quality of service"."""
    adjectives_follow: bool = False


LANGUAGES = {
    language.code: language
    for language in (
        Language("en", "en_core_web_sm", "of"),
        Language("de", "de_core_news_sm", "von für"),
        Language("es", "es_core_news_md", "de del", adjectives_follow=True),
        Language("fr", "fr_core_news_md", "de d' d’ du des à", adjectives_follow=True),
        Language("it", "it_core_news_md", "di d' del della dei delle", adjectives_follow=True),
        Language("nl", "nl_core_news_md", "van"),
        Language("pt", "pt_core_news_md", "de do da dos das", adjectives_follow=True),
    )
}


def get_language(code: str) -> Language:
    """The language of a code such as `fr`, `FR` or `fr-CA`."""
    try:
        return LANGUAGES[code.lower().replace("_", "-").partition("-")[0]]
    except KeyError:
        raise UsageError(f'"{code}" is no supported language. Choose from {", ".join(LANGUAGES)}.') from None


@cache
def load_pipeline(code: str, *, parser: bool = False) -> "spacy.Language":
    """A pipeline that tags, keeps hyphenated words whole, and is fetched on first use.

    Without `parser`, English has `token.tag_` only: its rules for `pos_` cost a third more time.
    """
    import spacy
    from spacy.lang.char_classes import ALPHA, ALPHA_LOWER, HYPHENS, UNITS
    from thinc.api import NumpyOps

    unused = ["ner", "senter", "lemmatizer"]
    if not parser:
        unused += ["parser", "attribute_ruler", "morphologizer" if code == "en" else "tagger"]
    nlp = spacy.load(locate(LANGUAGES[code].pipeline), exclude=unused)
    # thinc's bundled BLIS has no kernels for recent CPUs; NumPy's BLAS multiplies several times as fast.
    ops = NumpyOps(use_blis=False)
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
    for name in ("C#", "F#"):
        tokenizer.add_special_case(name, [{"ORTH": name}])
    return nlp


def locate(name: str) -> str | Path:
    """The pipeline's installed package, or else its folder in the cache."""
    if find_spec(name):
        return name
    folder = cache_dir("spacy") / f"{name}-{_VERSION}"
    if not folder.is_dir():
        with FileLock(f"{folder}.lock"):
            if not folder.is_dir():  # Another process may have fetched it meanwhile.
                log.info("Fetching spaCy's pipeline %s, once", name)
                with atomic(folder) as partial:
                    if not _from_conda_forge(name, partial):
                        _from_spacy(name, partial)
    return folder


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
            shutil.copytree(found, folder)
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
        shutil.copytree(Path(scratch, name, release), folder)
