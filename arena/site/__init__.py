"""The web site: pages and the JSON API."""
