"""What `hsent inspect` says of a data set."""

from typing import Any

from hetero_sentiment.reviews.options import ROLES
from hetero_sentiment.reviews.ratings import rating_label
from hetero_sentiment.reviews.table import Reviews


def summarize(reviews: Reviews) -> dict[str, Any]:
    """Counts, as plain JSON values. `density` is the paper's: 2 × training reviews / (users × products)."""
    table = reviews.table
    users, products = (len(set(table[role].tolist()) - {""}) for role in ("user", "product"))
    splits = {
        name: count for name in ("train", "dev", "test") if (count := int((table["split"] == name).sum()))
    }
    training = splits.get("train", 0) if splits else round(0.8 * len(table))
    counts = table["rating"].value_counts().sort_index()
    return {
        "reviews": len(table),
        "users": users,
        "products": products,
        "ratings": {rating_label(rating): int(count) for rating, count in counts.items()},
        "density": 2 * training / (users * products) if users and products else 0.0,
        "splits": splits,
        "skipped": dict(reviews.skipped),
        "synthetic": reviews.synthetic,
        "columns": {role: reviews.conventions.columns.get(role, []) for role in ROLES},
        "dated": int(table["date"].notna().sum()),
        "attributes": reviews.suggested,
    }
