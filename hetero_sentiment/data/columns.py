"""Which column of a user's table is the user, the product, the rating, the text, the date and the split."""

from collections.abc import Hashable, Mapping, Sequence

from hetero_sentiment.read_options import ReadOptions
from hsent_core.errors import DataError, UsageError
from hsent_core.tables import name_key, name_keys

# For each role, groups of names, the likeliest first. Two columns from one group are ambiguous.
USUAL_NAMES = {
    "user": (
        "user_id reviewer_id customer_id member_id uid",
        "user reviewer customer member",
        "user_name reviewer_name customer_name profile_name review_profile_name",
        "author_id",  # Last, as it may be the book's.
        "author author_name",
    ),
    "product": (
        "product_id item_id business_id asin movie_id book_id game_id beer_id hotel_id listing_id pid",
        "product item business movie book game beer hotel restaurant sku parent_asin",
        "product_name item_name business_name product_title",
    ),
    "rating": (
        "rating ratings stars star_rating overall overall_rating review_rating review_overall",
        "score review_score star",
        "label",
    ),
    "text": ("text review review_text review_body review_content body content comment comments feedback",),
    "date": (
        "date",
        "review_date",
        "unix_review_time",
        "timestamp",
        "review_time",
        "created_at",
        "datetime",
        "time",
    ),
    "split": ("split",),
}

Columns = dict[str, Hashable]


def expected_names(options: ReadOptions) -> list[str]:
    """Every name that marks a row as the header."""
    usual = [name for groups in USUAL_NAMES.values() for group in groups for name in group.split()]
    return usual + list(_given(options).values())


def find_columns(
    names: Sequence[Hashable], options: ReadOptions, source: str, roles: Mapping[str, bool]
) -> Columns:
    """The column of each of `roles` that has one. Those that map to True must have one."""
    given = {role: name for role, name in _given(options).items() if role in roles}
    found: Columns = {}
    for role, wanted in given.items():
        matches = [name for name in names if str(name) == wanted] or _named(names, [wanted])
        if not matches:
            raise DataError(f'{source} has no column "{wanted}" (--{role}-col). {_listing(names)}')
        if matches[0] in found.values():
            raise UsageError(f'The column "{wanted}" is named for two roles. Give --{role}-col another.')
        found[role] = _only(matches, role, source)
    free = [name for name in names if name not in found.values()]
    for role in (role for role in roles if role not in given):
        if matches := next(filter(None, (_named(free, group.split()) for group in USUAL_NAMES[role])), []):
            found[role] = _only(matches, role, source)
        elif roles[role]:
            remedy = f"Name it with --{role}-col" + ", or train --without graph" * (
                role in ("user", "product")
            )
            raise DataError(f"{source} has no {role} column. {remedy}. {_listing(names)}")
    return found


def _given(options: ReadOptions) -> dict[str, str]:
    return {role: name for role in USUAL_NAMES if (name := getattr(options, f"{role}_col", None)) is not None}


def _named(names: Sequence[Hashable], wanted: list[str]) -> list[Hashable]:
    keys = set(map(name_key, wanted)) - {""}
    return [name for name in names if keys & name_keys(name)]


def _only(matches: list[Hashable], role: str, source: str) -> Hashable:
    if len(matches) > 1:
        remedy = "Rename one" if role == "split" or matches[0] == matches[1] else f"Choose with --{role}-col"
        raise DataError(f'{source}: both "{matches[0]}" and "{matches[1]}" could be the {role}. {remedy}.')
    return matches[0]


def _listing(names: Sequence[Hashable]) -> str:
    shown = ", ".join(f'"{str(name)[:30]}"' for name in names[:15])
    return f"Its columns are {shown}{', ...' if len(names) > 15 else ''}."
