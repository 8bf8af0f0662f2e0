# Builds the command for each release tag, and adds the archives to the release, where `cargo binstall` finds them.
#
# The names of an archive and its folder are those of `package.metadata.binstall` in cli/Cargo.toml.
name: Release binaries

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5

      - name: Check that cargo binstall will look in this release
        run: |
          found=$(cargo metadata --no-deps --format-version 1 |
            jq --raw-output '.packages[] | select(.name == "cargo-conformance") | "\(.repository) v\(.version)"')
          expected="$GITHUB_SERVER_URL/$GITHUB_REPOSITORY $GITHUB_REF_NAME"
          if [ "$found" != "$expected" ]; then
            echo "the repository and version in cli/Cargo.toml must be $expected, but are $found" >&2
            exit 1
          fi

  build:
    needs: check
    strategy:
      matrix:
        # The older Ubuntu links against a glibc that more systems have.
        include:
          - { target: x86_64-unknown-linux-gnu, runner: ubuntu-22.04 }
          - { target: aarch64-unknown-linux-gnu, runner: ubuntu-22.04-arm }
          - { target: x86_64-apple-darwin, runner: macos-15-intel }
          - { target: aarch64-apple-darwin, runner: macos-15 }
          - { target: x86_64-pc-windows-msvc, runner: windows-2025 }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v5

      # The peers choose their vector instructions at compile time, so a portable binary has no use for them.
      - name: Build
        env:
          # `init` writes these into the dependency that it adds.
          CONFORMANCE_GIT_URL: ${{ github.server_url }}/${{ github.repository }}
          CONFORMANCE_GIT_REV: ${{ github.sha }}
        run: |
          rustup toolchain install stable --profile minimal --no-self-update
          cargo +stable build --release --locked --package cargo-conformance --no-default-features --target "$TARGET"

      - name: Try and pack
        run: scripts/pack-binary "target/$TARGET/release" "$TARGET" "$GITHUB_REF_NAME" archives

      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: archives/*.tgz

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true

      - name: Add the archives and their checksums to the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum -- *.tgz > SHA256SUMS
          gh release view "$GITHUB_REF_NAME" > /dev/null 2>&1 ||
            gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes
          gh release upload "$GITHUB_REF_NAME" ./*.tgz SHA256SUMS
