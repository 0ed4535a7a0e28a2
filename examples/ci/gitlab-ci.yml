# An optimized toolchain from GitLab CI. Copy this file to .gitlab-ci.yml in a copy of pgo-build.
image: debian:12
stages: [pgo-build, stage1, profile, optimized, ship]

variables:
  LLVM_REF: llvmorg-19.1.7 # A tag: every job must get the same commit.

pgo-build:
  stage: pgo-build
  script:
    - scripts/install-packages deb && scripts/build && cmake --build build --target package
  artifacts: {paths: [build/*.deb]}

.toolchain:
  stage: stage1
  timeout: 6h
  script:
    - scripts/install-packages run clang toolchain
    - apt-get install --yes --no-install-recommends ./build/*.deb
    # The job's own folder differs between runners, and these paths may not.
    - git clone --depth=1 --branch="$LLVM_REF" https://github.com/llvm/llvm-project.git /llvm
    - mkdir /toolchain && find . -maxdepth 1 -name state.tar.zst -exec mv {} /toolchain ';'
    - scripts/toolchain-job "$CI_JOB_NAME" /llvm /toolchain --lto=thin --bolt=instrument
      --cmake-extra-arg LLVM_TARGETS_TO_BUILD=X86
    - mv /toolchain/*.tar.zst* /toolchain/out/report.html .
  artifacts: {paths: ["*.tar.zst*", report.html]}

stage1: {extends: .toolchain, needs: [pgo-build]}
profile: {extends: .toolchain, stage: profile, needs: [pgo-build, stage1]}
optimized: {extends: .toolchain, stage: optimized, needs: [pgo-build, profile]}
ship: {extends: .toolchain, stage: ship, needs: [pgo-build, optimized]}
