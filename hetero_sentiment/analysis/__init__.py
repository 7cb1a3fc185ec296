"""Mentions to findings: themes, counts, costs, comparisons and changes. See docs/insights.md."""
