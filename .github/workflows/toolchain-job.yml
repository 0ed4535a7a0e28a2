# One job of toolchain.yml. It only fetches and stores; scripts/toolchain-job does the work.
name: Toolchain job

on:
  workflow_call:
    inputs:
      job: {type: string, required: true}
      after: {type: string, default: ""}
      ref: {type: string, required: true}
      backends: {type: string, required: true}
      bolt: {type: string, required: true}
    outputs:
      commit:
        value: ${{ jobs.run.outputs.commit }}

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
      - uses: actions/download-artifact@v4
        if: inputs.after != ''
        with:
          name: state-${{ inputs.after }}
          path: work
      - name: Build
        # Inputs reach the shell as variables, so that none can become a command.
        env:
          JOB: ${{ inputs.job }}
          BACKENDS: ${{ inputs.backends }}
          BOLT: ${{ inputs.bolt }}
        run: >-
          pgo-build/scripts/toolchain-job "$JOB" llvm-project work --lto=thin --bolt="$BOLT"
          --cmake-extra-arg "LLVM_TARGETS_TO_BUILD=$BACKENDS"
      - uses: actions/upload-artifact@v4
        if: inputs.job != 'ship'
        with:
          name: state-${{ inputs.job }}
          path: work/state.tar.zst
          compression-level: 0
          retention-days: 3
          if-no-files-found: error
      - uses: actions/upload-artifact@v4
        if: inputs.job == 'ship'
        with:
          name: toolchain
          path: work/toolchain.tar.zst*
          compression-level: 0
          if-no-files-found: error
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: report-${{ inputs.job }}
          path: |
            work/out/report.*
            work/out/logs
          overwrite: true
