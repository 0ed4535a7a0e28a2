# Keeps the stored profile in pgo/ fresh. Copy this file to .github/workflows/ in your project, and
# replace OWNER with the owner of the copy of pgo-build that you use.
name: Refresh the profile

on:
  schedule:
    - cron: "17 4 * * 1"
  workflow_dispatch:

# In the repository's settings, also allow GitHub Actions to create pull requests.
permissions:
  contents: write
  pull-requests: write

concurrency: refresh-profile

jobs:
  refresh:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # The report gives the profile's age in commits.
      - uses: OWNER/pgo-build@main
        id: build
        with:
          profile: pgo
          push-to: refresh-profile
      - name: Open a pull request, unless one is open
        if: steps.build.outputs.pushed == 'true'
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          if [[ $(gh pr list --head refresh-profile --json number --jq length) == 0 ]]; then
            gh pr create --head refresh-profile --title "Refresh the stored profile" \
              --body "The report: $GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID"
          fi
