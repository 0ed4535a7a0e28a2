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
        description: The BOLT mode. It needs the 16 GB of a public repository's runners.
        type: choice
        options: [if-it-fits, instrument, "off"]
        default: if-it-fits
      stage1-dir:
        description: An installed toolchain to use as stage1, such as /usr/lib/llvm-19
      use-profile:
        description: A stored profile to use in place of training, as a path in this repository
      flags:
        description: Further flags of pgo-build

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

  part-1:
    needs: pgo-build
    uses: ./.github/workflows/toolchain-job.yml
    with:
      part: 1
      ref: ${{ inputs.ref }}
      settings: ${{ toJSON(inputs) }}

  # Each later part runs only if the one before ran out of time. A branch may move meanwhile, so
  # they take the commit that the first had.
  part-2:
    needs: part-1
    if: needs.part-1.outputs.unfinished
    uses: ./.github/workflows/toolchain-job.yml
    with:
      part: 2
      ref: ${{ needs.part-1.outputs.commit }}
      settings: ${{ toJSON(inputs) }}

  part-3:
    needs: part-2
    if: needs.part-2.outputs.unfinished
    uses: ./.github/workflows/toolchain-job.yml
    with:
      part: 3
      ref: ${{ needs.part-2.outputs.commit }}
      settings: ${{ toJSON(inputs) }}

  part-4:
    needs: part-3
    if: needs.part-3.outputs.unfinished
    uses: ./.github/workflows/toolchain-job.yml
    with:
      part: 4
      last: true
      ref: ${{ needs.part-3.outputs.commit }}
      settings: ${{ toJSON(inputs) }}
