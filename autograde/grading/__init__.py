"""Intake, the sandboxed runner, and the gradebook."""
