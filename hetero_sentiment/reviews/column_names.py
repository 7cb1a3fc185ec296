"""What a column's name says of its role in a table of reviews. `columns.py` weighs that against its cells."""

from hsent_core.tables.columns import Role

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
_TEXT = (
    "text|review|comments?|remarks?|feedback|body|content|message|verbatim|opinion|testimonial"
    "|kommentar|avis|commentaire|comentario|texte|texto"
)
_SCORE = "rating|ratings|stars?|score|grade|satisfaction|nps|csat"
_TITLE = "(title|headline|summary|subject|heading|titel|titre)"
_OF_OTHERS = "reply|replies|owner|seller|developer|merchant|translated|response (from|text|date|author)"

# Stored models may find their columns by the usual names alone, so those must not change.
USER = Role(
    "user",
    (
        "user_id reviewer_id customer_id member_id uid",
        "user reviewer customer member",
        "user_name reviewer_name customer_name profile_name review_profile_name",
        "author_id",  # Last, as it may be the book's.
        "author author_name",
    ),
    (
        f"(.* )?({_USER})s? ?{_ID}",
        f"(.* )?(({_USER})s?( ?{_NAME}| handle| email)?|nickname)",
        "(.* your )?e ?mail( address)?",
    ),
    f"{_OF_OTHERS}|response|answer|verified|is(?! your)|how|why|are|have",
)
PRODUCT = Role(
    "product",
    (
        "product_id item_id business_id asin movie_id book_id game_id beer_id hotel_id listing_id pid",
        "product item business movie book game beer hotel restaurant sku parent_asin",
        "product_name item_name business_name product_title",
    ),
    (
        f"(.* )?({_PRODUCT}|location|post)s? ?{_ID}",
        f"(.* )?(({_PRODUCT})s?( ?({_NAME}|title|handle|slug))?|location name)",
        f"which (\\w+ )?({_PRODUCT}) .*",
    ),
    f"{_OF_OTHERS}|{_USER}|is|how|why|when|where|what(?! (\\w+ )?({_PRODUCT})$)",
)
TEXT = Role(
    "text",
    ("text review review_text review_body review_content body content comment comments feedback",),
    (f"(.* )?({_TEXT})( (original|full|en))?", "(.* )?review description", "description"),
    f"{_OF_OTHERS}|positive|negative|liked|disliked|rating|date|title",
)
RATING = Role(
    "rating",
    (
        "rating ratings stars star_rating overall overall_rating review_rating review_overall",
        "score review_score star",
        "label",
    ),
    (
        f"(.* )?(user|reviewer|reviews?|customer|my|your|overall) ({_SCORE})( .*)?|(.* )?({_SCORE}) overall",
        "(.* )?(overall .*(rate|satisfied)|(rate|satisfied) .*overall)( .*)?",
        f"(.* )?({_SCORE}|rate)( .*)?|bewertung|sterne|note|nota",
        r"(.* )?(recomm?[ae]nd\w*|recomiend\w*|\w*empf[eo]hl\w*|aanbevel\w*|voted up|thumbs up)( .*)?",
        "(.* )?(how (satisfied|happy|likely|good|was)|scale|zufrieden\\w*|satisfait)( .*)?",
    ),
    "average|avg|mean|count|total|number|num|max|best|worst|helpful|helpfulness|vote|sentiment|date"
    f"|({_PRODUCT}) ({_SCORE})|{_OF_OTHERS}",
)
DATE = Role(
    "date",
    ("date", "review_date", "unix_review_time", "timestamp", "review_time", "created_at", "datetime", "time"),
    (
        "(.* )?(reviews?|reviewed|created?|creation|submit|submitted|submission|posted|published"
        "|recorded)( .*)?",
        "(.* )?(dates?|datetime|time|timestamp|at|updated|\\w*datum|fecha|data|horodateur|zeitstempel)( .*)?",
    ),
    f"{_OF_OTHERS}|answer|birth|release|joined|since|scraped|crawled|{_USER}",
)
SPLIT = Role("split", ("split",), flag=False)
ID = Role(
    "id",
    ("review_id response_id comment_id feedback_id ticket_id submission_id recommendation_id", "id", "uuid"),
    flag=False,
)
ROLES = {role.name: role for role in (USER, PRODUCT, TEXT, RATING, DATE, SPLIT, ID)}

TITLE = Role(
    "title", (), (f"(.* )?(reviews?|comments?|feedback) {_TITLE}", _TITLE), f"{_OF_OTHERS}|{_PRODUCT}|job"
)
QUESTION = Role(
    "text",
    (),
    (
        "(.* )?(pros|cons|likes|dislikes|(dis)?liked( text)?|(positive|negative) (review|text|comments?))",
        r"(.* )?(why|reasons?|improve\w*|better|change|(dis)?like|enjoy|wrong|anything|else"
        r"|comments?|feedback"
        r"|suggest\w*|advice|describe|explain|tell|thoughts|think|warum|pourquoi|por qu[eé]|waarom)( .*)?",
    ),
    f"{_OF_OTHERS}|name|e ?mail|address|phone|url|link|agent|title|bio|id|type|status|category|code|count"
    f"|({_PRODUCT}) (description|details|summary)|categories|features|tags|location",
)
"""A part of a review such as its pros, or an open question. The veto holds for any prose."""
