"""From a document to its candidate phrases: cleaning, tagging, grammar and token vectors."""
