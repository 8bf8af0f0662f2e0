# Proves each release tag, pushes the proof and the manifest, and creates the release with both as assets.
#
# Copy this file to .github/workflows/ and attach-proof.sh to .github/. Set these repository variables:
#
#   CONFORMANCE_GIT     the https URL of conformance's repository
#   CONFORMANCE_TAG     the release of conformance to use
#   CONFORMANCE_SHA256  the checksum of its x86_64-unknown-linux-gnu archive, from that release's SHA256SUMS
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

      # This job can push, so it runs only the binary whose checksum you have pinned.
      - name: Install the released cargo-conformance
        env:
          URL: ${{ vars.CONFORMANCE_GIT }}
          TAG: ${{ vars.CONFORMANCE_TAG }}
          SHA256: ${{ vars.CONFORMANCE_SHA256 }}
        run: |
          : "${URL:?set the repository variable CONFORMANCE_GIT}"
          : "${TAG:?set the repository variable CONFORMANCE_TAG}"
          : "${SHA256:?set the repository variable CONFORMANCE_SHA256}"
          name=cargo-conformance-x86_64-unknown-linux-gnu-$TAG
          cd "$RUNNER_TEMP"
          curl --fail --silent --show-error --location --remote-name "${URL%.git}/releases/download/$TAG/$name.tgz"
          echo "$SHA256  $name.tgz" | sha256sum --check
          tar -xzf "$name.tgz"
          echo "$RUNNER_TEMP/$name" >> "$GITHUB_PATH"

      - name: Run the gate, prove and push
        run: |
          bash .github/attach-proof.sh "$GITHUB_REF_NAME" \
            --output "$RUNNER_TEMP/conformance.proof" --export "$RUNNER_TEMP/conformance.manifest"

      # An immutable release takes no file once it is published, so the release is created with its files.
      - name: Create the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          tag=$GITHUB_REF_NAME
          files=("$RUNNER_TEMP/conformance.proof" "$RUNNER_TEMP/conformance.manifest")
          if ! assets=$(gh release view "$tag" --json assets --jq '.assets[].name' 2> /dev/null); then
            options=(--verify-tag --notes-from-tag)
            [[ ${tag%%+*} != *-* ]] || options+=(--prerelease)
            gh release create "$tag" "${files[@]}" "${options[@]}"
            exit
          fi
          # The release is a draft, or this job ran before. Only a file that is missing or differs is uploaded.
          for file in "${files[@]}"; do
            name=$(basename "$file")
            if grep --quiet --line-regexp --fixed-strings "$name" <<< "$assets" &&
              gh release download "$tag" --pattern "$name" --output - | cmp --silent - "$file"; then
              continue
            fi
            gh release upload "$tag" "$file" --clobber
          done
