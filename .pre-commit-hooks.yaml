# `--importers`, because a change to model.py can break a train.py that is not staged.
# `require_serial`, so that one run sees all the files and reports a shared mistake once.
- id: headlint
  name: headlint
  description: Check that each Keras or PyTorch model's last layer, loss and labels agree.
  entry: headlint check --importers
  language: python
  types_or: [python, jupyter]
  require_serial: true

- id: headlint-fix
  name: headlint (fix)
  description: Check as `headlint` does, and write the safe fixes.
  entry: headlint check --importers --fix
  language: python
  types_or: [python, jupyter]
  require_serial: true
