"""Run untrusted code. `nursery` and `handle` are the grader's side; the rest is the runner's."""
