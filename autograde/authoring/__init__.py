"""From an author's notebook and checks file to drawn cases, and the audit of those checks."""
