"""What a column's name says of its role. `columns.py` weighs that against what the column holds."""

import re
from collections.abc import Hashable, Sequence

from hsent_core.tables import name_key, name_keys

# For each role, groups of whole names, the likeliest first. Two columns from one group are ambiguous.
# Models of format 1 find their columns by these alone, so the lists must not change.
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

_USER = (
    "user|reviewer|customer|member|author|buyer|consumer|guest|respondent|shopper|contributor|profile|critic"
    "|requester|recipient|client|cliente|kunden?|usuario|utilisateur"
)
_PRODUCT = (
    "product|item|item reviewed|business|business unit|asin|sku|movie|film|book|game|beer|hotel|restaurant"
    "|listing|offering|app|package|company|firm|airline|course|drug|clothing|store|branch|place|property|venue"
    "|artikel|produkt|produit|producto|produto"
)
_ID, _NAME = "(\\w*id|uuid|key|code|number|no|nummer)", "((display|screen|full|nick|user) ?)?name"
_WRAPPER = "( (label|value|published))?"  # As in `content.label`.
_CONTAINER = re.compile(r"^(attributes|node|source|properties|fields|data) ")
_TEXT = (
    "text|review|comments?|remarks?|feedback|body|content|message|verbatim|opinion|testimonial"
    "|kommentar|avis|commentaire|comentario|texte|texto"
)
_SCORE = "rating|ratings|stars?|score|grade|satisfaction|nps|csat"
_TITLE = "(title|headline|summary|subject|heading|titel|titre)"

# For each role, patterns over a name's words in lower case, the likeliest first.
_PATTERNS = {
    "user": (
        f"(.* )?({_USER})s? ?{_ID}",
        f"(.* )?(({_USER})s?( ?{_NAME}| handle| email)?|nickname)",
        "(.* your )?e ?mail( address)?",
    ),
    "product": (
        f"(.* )?({_PRODUCT}|location|post)s? ?{_ID}",
        f"(.* )?(({_PRODUCT})s?( ?({_NAME}|title|handle|slug))?|location name)",
    ),
    "rating": (
        f"(.* )?(user|reviewer|reviews?|customer|my|your|overall) ({_SCORE})( .*)?|(.* )?({_SCORE}) overall",
        f"(.* )?({_SCORE}|rate)( .*)?|bewertung|sterne|note|nota",
    ),
    "text": (f"(.* )?({_TEXT})( (original|full|en))?", "(.* )?review description", "description"),
    "date": (
        "(.* )?(reviews?|reviewed|created?|creation|submit|submitted|submission|posted|published"
        "|recorded)( .*)?",
        "(.* )?(dates?|datetime|time|timestamp|at|updated|datum|fecha)( .*)?",
    ),
    "title": (f"(.* )?(reviews?|comments?|feedback) {_TITLE}", _TITLE),
    "part": (
        "(.* )?(pros|cons|likes|dislikes|(dis)?liked( text)?|(positive|negative) (review|text|comments?))"
        "|what (do|did) you (dis)?like( .*)?",
    ),
}
# With one of these words, a column is about something else.
_OF_OTHERS = "reply|replies|owner|seller|developer|merchant|translated|response (from|text|date|author)"
_VETOES = {
    "user": f"{_OF_OTHERS}|response|answer|verified|is(?! your)",
    "product": f"{_OF_OTHERS}|{_USER}|is",
    "rating": "average|avg|mean|count|total|number|num|max|best|worst|helpful|helpfulness|vote|sentiment|date"
    f"|({_PRODUCT}) ({_SCORE})|{_OF_OTHERS}",
    "text": f"{_OF_OTHERS}|positive|negative|liked|disliked|rating|date|title",
    "date": f"{_OF_OTHERS}|answer|birth|release|joined|since|scraped|crawled|{_USER}",
    "title": f"{_OF_OTHERS}|{_PRODUCT}|job",
    "part": _OF_OTHERS,
}


def usual(role: str, columns: Sequence[Hashable]) -> list[list[Hashable]]:
    """The columns that have one of the role's usual names, in groups, the likeliest first."""
    return [found for group in USUAL_NAMES.get(role, ()) if (found := named(columns, group.split()))]


def likely(role: str, columns: Sequence[Hashable]) -> list[list[Hashable]]:
    """As `usual`, for names that only have the role's words, such as `Review Submit Date` or `author.id`."""
    spelt = {column: words for column in columns if not _vetoed(role, words := _words(column))}
    groups = (
        [column for column, words in spelt.items() if re.fullmatch(f"({pattern}){_WRAPPER}", words)]
        for pattern in _PATTERNS.get(role, ())
    )
    return list(filter(None, groups))


def named(columns: Sequence[Hashable], names: Sequence[str]) -> list[Hashable]:
    """The columns that have one of `names`, in any case and spacing."""
    keys = set(map(name_key, names)) - {""}
    return [column for column in columns if keys & name_keys(column)]


def _vetoed(role: str, words: str) -> bool:
    return role in _VETOES and bool(re.search(rf"\b({_VETOES[role]})s?\b", words))


def _words(column: Hashable) -> str:
    parted = re.sub(r"(?<=[a-z])(?=[A-Z])|\(.*?\)", " ", str(column)[:200])
    return _CONTAINER.sub("", " ".join(re.findall(r"[^\W_]+", parted.casefold())))
