"""Access control: roles, pairing, request guards and the kiosk's allowlist."""
