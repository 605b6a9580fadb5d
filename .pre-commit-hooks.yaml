- id: betahat
  name: betahat
  description: Refuse a commit in which a step of a derivation is wrong
  entry: betahat check --quiet --allow-incomplete
  language: python
  files: '(?i)\.(tex|rnw|md|qmd|rmd|ipynb)$'
