"""Running smartctl, and reading its reports."""
