"""Files that come from, and go back to, a learning platform or a spreadsheet."""
