site_name: rocline
site_description: Exact, fast ROC curves and AUC, with honest uncertainty
strict: true
use_directory_urls: false # so that the pages open from a folder too
hooks: [docs/hooks.py]
exclude_docs: |
  hooks.py
  __pycache__/
watch: [src, README.md, CHANGELOG.md, CONTRIBUTING.md]

validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false # nothing is fetched, by the build or by a reader
  palette: { primary: white, accent: blue }
  features: [navigation.sections, content.code.copy, toc.follow]

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: { permalink: true, toc_depth: 3 }

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            docstring_options:
              returns_multiple_items: false
              returns_named_value: false
              # tests/test_public_names.py checks the arguments, against what help() shows.
              warn_missing_types: false
              warn_unknown_params: false
            docstring_section_style: list
            filters: ["!^_", "!^(sections|sentence|to_dict|to_scalars)$"]
            heading_level: 2
            inherited_members: true
            members_order: source
            extensions: [docs/hooks.py:FieldComments]
            separate_signature: true
            show_bases: false
            show_if_no_docstring: true
            show_labels: false
            show_root_heading: true
            show_signature_annotations: true
            show_source: false

nav:
  - Home: index.md
  - Guides:
      - guides/diagnostic-study.md
      - guides/credit-validation.md
      - guides/model-selection.md
      - guides/training-loop.md
      - guides/follow-up.md
      - guides/reader-study.md
      - guides/published-curve.md
  - Manual:
      - library.md
      - command-line.md
      - calculator.md
      - files.md
      - layouts.md
      - risks.md
      - large-data.md
      - migrating.md
      - limits.md
  - Reference:
      - reference/commands.md
      - reference/functions.md
      - reference/classes.md
      - reference/drop-ins.md
  - Evidence:
      - methods.md
      - coverage.md
      - speed.md
  - Project:
      - CHANGELOG.md
      - architecture.md
      - CONTRIBUTING.md
      - CREDITS.md
