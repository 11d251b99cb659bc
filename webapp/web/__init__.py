"""The server, its guards, the pages and the JSON API. Only this package imports Flask."""
