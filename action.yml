name: headlint
description: Check that each Keras or PyTorch model's last layer, loss and labels agree.

inputs:
  paths:
    description: Files and folders to check, separated by spaces.
    default: "."
  args:
    description: More options for `headlint check`, separated by spaces.
    default: ""

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: "3.12"
        update-environment: false

    # Inputs arrive as variables, so that the shell never reads them as code.
    - shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        HEADLINT_PATHS: ${{ inputs.paths }}
        HEADLINT_ARGS: ${{ inputs.args }}
      run: |
        venv="$RUNNER_TEMP/headlint"
        "$PYTHON" -I -m venv "$venv"
        bin="$venv/bin"
        [ -d "$bin" ] || bin="$venv/Scripts"
        "$bin/python" -I -m pip install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"
        set -f
        "$bin/headlint" check --output-format github $HEADLINT_ARGS -- $HEADLINT_PATHS
