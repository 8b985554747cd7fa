site_name: graspkit
site_description: Embeddable knowledge tracing for tutors
theme:
  name: readthedocs
  highlightjs: false
extra_css:
  - style.css
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            heading_level: 3
            filters: ["!^_"]
            show_root_toc_entry: false
            show_source: false
            show_bases: false
            show_if_no_docstring: true
            show_signature_annotations: true
            separate_signature: true
            merge_init_into_class: true
            members_order: source
            docstring_section_style: list
            docstring_options: {warn_unknown_params: false, warn_missing_types: false}
markdown_extensions:
  - pymdownx.superfences
  - pymdownx.highlight:
      noclasses: true
validation:
  omitted_files: warn
  anchors: warn
  unrecognized_links: warn
nav:
  - index.md
  - tutorial.md
  - Embed:
      - embed.md
      - mastery.md
      - exams.md
      - placement.md
      - grading.md
      - item-bank.md
      - production.md
      - django.md
  - Author:
      - importing.md
      - authoring.md
      - practice.md
  - Extend:
      - plugins.md
      - simulation.md
  - Analyse:
      - logs.md
      - fitting.md
      - reports.md
      - validity.md
      - experiments.md
  - Reference:
      - course-format.md
      - rules.md
      - api.md
      - glossary.md
      - architecture.md
      - evidence.md
