- id: hookwright-check
  name: hookwright check
  description: Find what is broken or dangerous in Claude Code hooks
  entry: hookwright check --portable
  language: system
  # A change to any script can break a hook, and the check takes milliseconds.
  always_run: true
  pass_filenames: false
