"""The commands of an instructor and an author, from `init` to `export`."""
