"""From whatever a student handed in to the instructor's notebook with their answers in it."""
