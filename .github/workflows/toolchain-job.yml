# One job of toolchain.yml. It only fetches and stores; scripts/toolchain-job does the work.
name: Toolchain job

on:
  workflow_call:
    inputs:
      part: {type: number, required: true}
      last: {type: boolean, default: false}
      ref: {type: string, required: true}
      settings: {type: string, required: true, description: "The inputs of toolchain.yml, as JSON"}
    outputs:
      commit:
        value: ${{ jobs.run.outputs.commit }}
      unfinished:
        value: ${{ jobs.run.outputs.unfinished }}

permissions:
  contents: read

jobs:
  run:
    runs-on: ubuntu-24.04
    timeout-minutes: 360
    container:
      image: debian:12
      # Docker's default filter forbids turning address randomization off, which training does.
      options: --security-opt seccomp=unconfined
      volumes:
        - /usr/local/lib/android:/unused/android
        - /usr/local/.ghcup:/unused/haskell
        - /usr/share/dotnet:/unused/dotnet
    outputs:
      commit: ${{ steps.llvm.outputs.commit }}
      unfinished: ${{ steps.build.outputs.unfinished }}
    steps:
      - name: Free the disk that the runner's own SDKs take
        run: find /unused -mindepth 2 -delete
      - uses: actions/checkout@v4
        with:
          path: pgo-build
      - uses: actions/download-artifact@v4
        with:
          name: pgo-build
      - name: Install pgo-build and the host toolchain
        run: |
          pgo-build/scripts/install-packages run clang toolchain
          apt-get install --yes --no-install-recommends ./pgo-build_*.deb
      - uses: actions/checkout@v4
        id: llvm
        with:
          repository: llvm/llvm-project
          ref: ${{ inputs.ref }}
          path: llvm-project
          persist-credentials: false
      # The part before left this, or a failed attempt at this part. A pattern may match nothing.
      - uses: actions/download-artifact@v4
        with:
          pattern: state
          merge-multiple: true
          path: work
      - name: Build
        id: build
        shell: bash
        # Inputs reach the shell as variables, so that none can become a command.
        env:
          BACKENDS: ${{ fromJSON(inputs.settings).backends }}
          BOLT: ${{ fromJSON(inputs.settings).bolt }}
          BOLT_THAT_FITS: ${{ github.event.repository.private && 'off' || 'instrument' }}
          STAGE1_DIR: ${{ fromJSON(inputs.settings).stage1-dir }}
          PROFILE: ${{ fromJSON(inputs.settings).use-profile }}
          PGO_BUILD_FLAGS: ${{ fromJSON(inputs.settings).flags }}
          LAST: ${{ inputs.last }}
        # The limit leaves 45 minutes of the job's six hours for fetching, packing and storing.
        run: |
          status=0
          pgo-build/scripts/toolchain-job next llvm-project work --time-limit 18900 --lto=thin \
            --bolt="${BOLT/if-it-fits/$BOLT_THAT_FITS}" -D "LLVM_TARGETS_TO_BUILD=$BACKENDS" \
            ${STAGE1_DIR:+--stage1-dir "$STAGE1_DIR"} \
            ${PROFILE:+--use-profile "pgo-build/$PROFILE"} || status=$?
          [[ $status == 75 && $LAST != true ]] || exit "$status"
          echo unfinished=true >>"$GITHUB_OUTPUT"
      - uses: actions/upload-artifact@v4
        if: always() && (steps.build.outcome != 'success' || steps.build.outputs.unfinished)
        with:
          name: state
          path: work/state.tar.zst
          compression-level: 0
          retention-days: 3
          overwrite: true
      - uses: actions/upload-artifact@v4
        if: ${{ !steps.build.outputs.unfinished }}
        with:
          name: toolchain
          path: work/toolchain.tar.zst*
          compression-level: 0
          if-no-files-found: error
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: report-${{ inputs.part }}
          path: |
            work/out/report.*
            work/out/logs
            work/out/pgo_profile.prof
          overwrite: true
