"""The kiosk: an invitation, then three steps. The server keeps no state: a visit exists only in the page's form."""
