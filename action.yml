# It only fetches and stores; scripts/project-job does the work. examples/ci/README.md describes the inputs.
name: pgo-build
description: Builds a C or C++ project with profile-guided optimization, and keeps the report

inputs:
  flags:
    description: Flags of pgo-build. Quotes group words; nothing is expanded.
    default: ""
  source-dir:
    description: The project's folder
    default: .
  out-dir:
    description: The out folder. The result is in its final/.
    default: out
  name:
    description: Names the cache and the report's artifact. Each job of a matrix needs its own.
    default: pgo-build
  profile:
    description: A folder with a stored profile. It is used while it is good, and else rewritten.
    default: ""
  retrain-below:
    description: Train afresh if less than this share of the stored profile applies
    default: "0.9"
  push-to:
    description: A branch that is overwritten with a commit of the profile, if that changed
    default: ""

outputs:
  pushed:
    description: '"true" if a new profile was pushed'
    value: ${{ steps.push.outputs.pushed }}

runs:
  using: composite
  steps:
    - id: version
      shell: bash
      run: echo "hash=$("$GITHUB_ACTION_PATH/scripts/project-job" version)" >>"$GITHUB_OUTPUT"
    - uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/pgo-build-program
        key: pgo-build-program-${{ steps.version.outputs.hash }}
    - name: Install pgo-build
      shell: bash
      run: |
        "$GITHUB_ACTION_PATH/scripts/project-job" install "$RUNNER_TEMP/pgo-build-program"
        echo "$RUNNER_TEMP/pgo-build-program/bin" >>"$GITHUB_PATH"
    # A stored cache never changes, so each run stores a new one and starts from the latest.
    - uses: actions/cache/restore@v4
      id: parses
      with:
        path: ${{ runner.temp }}/pgo-build-cache
        key: ${{ inputs.name }}-parses-${{ runner.arch }}-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: ${{ inputs.name }}-parses-${{ runner.arch }}-
    - name: Build
      shell: bash
      # Inputs reach the shell as variables, so that none can become a command.
      env:
        PGO_BUILD_FLAGS: ${{ inputs.flags }}
        SOURCE_DIR: ${{ inputs.source-dir }}
        OUT_DIR: ${{ inputs.out-dir }}
        PROFILE: ${{ inputs.profile }}
        BELOW: ${{ inputs.retrain-below }}
      run: >-
        "$GITHUB_ACTION_PATH/scripts/project-job" run "$RUNNER_TEMP/pgo-build-cache"
        --source-dir "$SOURCE_DIR" --out-dir "$OUT_DIR"
        ${PROFILE:+--use-profile "$PROFILE" --export "$PROFILE" --retrain-below "$BELOW"}
    - uses: actions/cache/save@v4
      if: ${{ !cancelled() && steps.parses.outcome == 'success' }}
      with:
        path: ${{ runner.temp }}/pgo-build-cache
        key: ${{ steps.parses.outputs.cache-primary-key }}
    # An artifact's path may not hold "..".
    - id: out
      if: always()
      shell: bash
      env:
        OUT_DIR: ${{ inputs.out-dir }}
      run: echo "folder=$(realpath -m "$OUT_DIR")" >>"$GITHUB_OUTPUT"
    - uses: actions/upload-artifact@v4
      if: always()
      with:
        name: ${{ inputs.name }}-report
        path: |
          ${{ steps.out.outputs.folder }}/report.*
          ${{ steps.out.outputs.folder }}/logs
        overwrite: true
    - id: push
      if: inputs.push-to != ''
      shell: bash
      env:
        PROFILE: ${{ inputs.profile }}
        BRANCH: ${{ inputs.push-to }}
      run: |
        pushed=$("$GITHUB_ACTION_PATH/scripts/project-job" push "$PROFILE" "$BRANCH")
        echo "pushed=$pushed" >>"$GITHUB_OUTPUT"
