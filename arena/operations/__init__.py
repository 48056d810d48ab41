"""Running a server: health, administration, backups, the audit, and whole accounts."""
