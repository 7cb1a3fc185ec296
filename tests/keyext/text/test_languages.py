import pytest

from hsent_core.errors import UsageError
from keyext.text import languages


def test_codes_are_read_in_any_case_and_with_a_region():
    assert languages.get_language("FR_ca").code == "fr"
    with pytest.raises(UsageError, match="Choose from en, de"):
        languages.get_language("klingon")
