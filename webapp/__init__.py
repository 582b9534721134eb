"""The Flask form and the JSON API."""
