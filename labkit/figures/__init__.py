"""One module of figures for each lab. A function here draws what it is given."""
