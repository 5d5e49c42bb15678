site_name: kickdrift
site_description: Direct-summation N-body simulations of star clusters
site_dir: build-site
use_directory_urls: false  # So that the pages also open as local files.
strict: true
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false
  palette:
    primary: blue grey
    accent: deep orange
  features: [content.code.copy, navigation.footer, navigation.sections, navigation.tabs]
hooks: [docs/lists.py]
exclude_docs: "*.py*"
extra_css: [style.css]

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - tables
  - toc: {permalink: true, toc_depth: 3}

plugins:
  - search
  - include-markdown
  - mkdocstrings:
      handlers:
        python:
          paths: [python]
          options:
            docstring_style: null
            filters: ["!^_", "!^lives$"]
            heading_level: 3
            line_length: 100
            members_order: source
            separate_signature: true
            show_bases: false
            show_if_no_docstring: true
            show_labels: false
            show_root_heading: true
            show_root_full_path: false
            show_source: false

nav:
  - Start:
      - About: index.md
      - Installation: install.md
      - Tutorial: tutorial.md
      - from-nbody6.md
      - Changelog: changelog.md
  - Guides:
      - guides/core-collapse.md
      - guides/mass-segregation.md
      - guides/blue-stragglers.md
      - guides/black-holes.md
      - guides/tails.md
      - guides/real-cluster.md
      - guides/own-stars.md
      - guides/surveys.md
      - guides/live.md
      - guides/scattering.md
      - guides/long-runs.md
  - Physics:
      - methods.md
      - encounters.md
      - stellar-evolution.md
      - mergers.md
      - limits.md
      - validation.md
      - references.md
  - Speed:
      - performance.md
      - gpu.md
  - Reference:
      - Commands:
          - commands.md
          - surveys.md
          - real-clusters.md
      - Input:
          - scenarios.md
          - built-in.md
          - models.md
          - star-files.md
          - galaxies.md
          - fields.md
      - Output:
          - diagnostics.md
          - events.md
          - formats.md
          - gaia.md
      - Python:
          - python/index.md
          - python/runs.md
          - python/measuring.md
          - python/plot.md
          - python/simulation.md
          - python/surveys.md
          - python/scattering.md
  - Maintainers:
      - architecture.md
      - writing.md
