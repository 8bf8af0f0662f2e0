# Proves each release tag, pushes the proof to refs/conformance/TAG and adds it to the release.
#
# Copy this file to .github/workflows/ and attach-proof.sh to .github/. Set the repository variables
# CONFORMANCE_GIT and CONFORMANCE_REV to the git URL of conformance and the commit to install.
name: Prove the release

on:
  push:
    tags: ["v*"]

permissions:
  contents: write

concurrency:
  group: conformance-${{ github.ref }}

jobs:
  prove:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          # The ceremonies are judged from the commits since the previous release.
          fetch-depth: 0

      - name: Install cargo-conformance
        env:
          RUSTFLAGS: -Ctarget-cpu=native
          URL: ${{ vars.CONFORMANCE_GIT }}
          REV: ${{ vars.CONFORMANCE_REV }}
        run: |
          cargo install --locked cargo-conformance \
            --git "${URL:?set the repository variable CONFORMANCE_GIT}" \
            --rev "${REV:?set the repository variable CONFORMANCE_REV}"

      - name: Run the gate, prove and push
        run: bash .github/attach-proof.sh "$GITHUB_REF_NAME" --output "$RUNNER_TEMP/conformance.proof"

      - name: Add the proof to the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh release view "$GITHUB_REF_NAME" > /dev/null 2>&1 ||
            gh release create "$GITHUB_REF_NAME" --verify-tag --notes-from-tag
          gh release upload "$GITHUB_REF_NAME" "$RUNNER_TEMP/conformance.proof" --clobber
