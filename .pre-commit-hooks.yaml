- id: graspkit-validate
  name: graspkit validate
  description: Check every course and academy in the repository.
  entry: graspkit validate
  language: python
  files: \.(ya?ml|md|txt|html)$
  # The changed files may be other YAML, and a change in one course can break another.
  pass_filenames: false
  args: [.]
