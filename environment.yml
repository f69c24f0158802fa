# conda env create -f environment.yml && conda activate ml-exercise-book
# Python comes from conda-forge. The book's dependencies are declared once, in pyproject.toml.
name: ml-exercise-book
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11,<3.14
  - pip
  - nbgrader
  - numpy
  - pip:
      - -e .
