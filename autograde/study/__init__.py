"""What a learner uses: the calls in a notebook, and the workspace."""
