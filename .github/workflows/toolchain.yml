# Builds an optimized clang and lld from any ref of LLVM, in jobs that each fit a runner's six hours.
name: Toolchain

on:
  workflow_dispatch:
    inputs:
      ref:
        description: A branch, tag or commit of llvm/llvm-project
        default: llvmorg-19.1.7
        required: true
      backends:
        description: LLVM_TARGETS_TO_BUILD
        default: X86
        required: true
      bolt:
        description: The BOLT mode. On a runner with less than 16 GB, choose off.
        type: choice
        options: [instrument, "off"]

permissions:
  contents: read

jobs:
  pgo-build:
    runs-on: ubuntu-24.04
    container: debian:12
    steps:
      - uses: actions/checkout@v4
      - run: scripts/install-packages deb && scripts/build && cmake --build build --target package
      - uses: actions/upload-artifact@v4
        with:
          name: pgo-build
          path: build/*.deb
          if-no-files-found: error

  stage1:
    needs: pgo-build
    uses: ./.github/workflows/toolchain-job.yml
    with:
      job: stage1
      ref: ${{ inputs.ref }}
      backends: ${{ inputs.backends }}
      bolt: ${{ inputs.bolt }}

  # A branch may move meanwhile, so the later jobs take the commit that stage1 had.
  profile:
    needs: stage1
    uses: ./.github/workflows/toolchain-job.yml
    with:
      job: profile
      after: stage1
      ref: ${{ needs.stage1.outputs.commit }}
      backends: ${{ inputs.backends }}
      bolt: ${{ inputs.bolt }}

  optimized:
    needs: profile
    uses: ./.github/workflows/toolchain-job.yml
    with:
      job: optimized
      after: profile
      ref: ${{ needs.profile.outputs.commit }}
      backends: ${{ inputs.backends }}
      bolt: ${{ inputs.bolt }}

  ship:
    needs: optimized
    uses: ./.github/workflows/toolchain-job.yml
    with:
      job: ship
      after: optimized
      ref: ${{ needs.optimized.outputs.commit }}
      backends: ${{ inputs.backends }}
      bolt: ${{ inputs.bolt }}
