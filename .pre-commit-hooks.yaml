- id: tfaffected
  name: tfaffected
  description: List the root modules that the pushed commits affect. Builds tfaffected with cargo.
  language: rust
  entry: tfaffected --pre-push
  stages: [pre-push]
  always_run: true
  pass_filenames: false
  verbose: true
  minimum_pre_commit_version: 3.2.0

- id: tfaffected-system
  name: tfaffected
  description: List the root modules that the pushed commits affect. Uses the tfaffected on PATH.
  language: system
  entry: tfaffected --pre-push
  stages: [pre-push]
  always_run: true
  pass_filenames: false
  verbose: true
  minimum_pre_commit_version: 3.2.0
