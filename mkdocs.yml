site_name: graspkit
site_description: Embeddable knowledge tracing for tutors
theme:
  name: readthedocs
  highlightjs: false
extra_css:
  - style.css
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
  - Embed:
      - embed.md
      - mastery.md
      - exams.md
      - placement.md
      - grading.md
      - production.md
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
      - audit.md
      - validity.md
  - Reference:
      - course-format.md
      - rules.md
      - api.md
      - architecture.md
      - evidence.md
