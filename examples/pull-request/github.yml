# Fails a pull request that changes an enforced entry without recording it, or without its ceremony.
#
# Copy this file to .github/workflows/conformance.yml, and fill in CONFORMANCE_GIT.
name: Conformance

on:
  pull_request:

permissions:
  contents: read

env:
  # The git URL of conformance, as in the `conformance` dependency in Cargo.toml.
  CONFORMANCE_GIT: ""

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          # The ceremonies are judged from the commits since the target branch.
          fetch-depth: 0

      - uses: taiki-e/install-action@v2
        with:
          tool: cargo-binstall

      - name: Install the released cargo-conformance
        env:
          GITHUB_TOKEN: ${{ github.token }}
        run: |
          cargo binstall cargo-conformance --no-confirm --strategies crate-meta-data \
            --git "${CONFORMANCE_GIT:?fill in CONFORMANCE_GIT in this workflow}"

      # The base is the pull request's target. Leave out --locked if Cargo.lock is not committed.
      - run: cargo conformance check --locked
