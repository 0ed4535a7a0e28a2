# An optimized toolchain from GitLab CI. Copy this file to .gitlab-ci.yml in a copy of pgo-build.
image: debian:12

variables:
  LLVM_REF: llvmorg-19.1.7 # A tag: every job must get the same commit.
  PGO_BUILD_FLAGS:
    description: Flags of pgo-build, such as --stage1-dir /usr/lib/llvm-19 or --use-profile FILE
    value: --lto=thin --bolt=instrument -DLLVM_TARGETS_TO_BUILD=X86

pgo-build:
  script:
    - scripts/install-packages deb && scripts/build && cmake --build build --target package
  artifacts: {paths: [build/*.deb]}

# Each part goes on where the one before it ran out of time. A retry goes on from its own failure.
.part:
  tags: [saas-linux-medium-amd64] # 4 cores and 16 GB. The default runner has too little for BOLT.
  timeout: 3h # GitLab.com allows no more.
  script:
    - if [ -e state/finished ]; then exit 0; fi
    - scripts/install-packages run clang toolchain
    - apt-get install --yes --no-install-recommends ./build/*.deb
    # The job's own folder differs between runners, and these paths may not.
    - git clone --depth=1 --branch="$LLVM_REF" https://github.com/llvm/llvm-project.git /llvm
    - mkdir -p /toolchain state && find state -name state.tar.zst -exec mv {} /toolchain ';'
    - status=0; scripts/toolchain-job next /llvm /toolchain --time-limit 9000 || status=$?
    - find /toolchain -maxdepth 1 -name state.tar.zst -exec mv {} state ';'
    - cp -R /toolchain/out/report.html /toolchain/out/logs . || true
    - if [ "$status" != 0 ]; then exit "$status"; fi
    - mv /toolchain/toolchain.tar.zst* . && touch state/finished
  # On GitLab.com a cache may hold 5 GB, and artifacts only 1 GB.
  cache: {key: toolchain-$CI_PIPELINE_ID, paths: [state], when: always}
  artifacts: {paths: [toolchain.tar.zst*, report.html, logs], when: always}
  allow_failure: {exit_codes: 75}

part-1: {extends: .part, needs: [pgo-build]}
part-2: {extends: .part, needs: [pgo-build, {job: part-1, artifacts: false}]}
part-3: {extends: .part, needs: [pgo-build, {job: part-2, artifacts: false}]}
part-4:
  extends: .part
  needs: [pgo-build, {job: part-3, artifacts: false}]
  allow_failure: false # If this runs out of time too, retry it.
