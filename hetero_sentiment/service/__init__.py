"""HTTP routes over the public classes. docs/service.md describes them."""
