name: harness
description: Runs a harness command, and leaves its receipts and evidence for an upload step

inputs:
  args:
    description: The command and its flags. They are split at spaces, quotes keep words together, and nothing is expanded
    required: true
  text:
    description: One more argument, taken whole. Use it for words that someone else wrote
  token:
    description: The forge's token, for its API and for git. `prove` needs none
  working-directory:
    description: The project's folder
    default: .

outputs:
  stdout:
    description: What the command printed as data
    value: ${{ steps.harness.outputs.stdout }}
  exit-code:
    description: The command's exit code. The step fails unless it is 0
    value: ${{ steps.harness.outputs.exit-code }}

runs:
  using: composite
  steps:
    # An input is never part of a script. With `exec`, the signal that cancels a job reaches Node.
    - id: harness
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: exec node "$GITHUB_ACTION_PATH/scripts/action.mjs"
      env:
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_TEXT: ${{ inputs.text }}
        INPUT_TOKEN: ${{ inputs.token }}
