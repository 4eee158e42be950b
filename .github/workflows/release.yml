# Builds a wheel and an archive of the command for each platform, and tests the wheel there.
# A tag such as v0.3.0 also puts them in a draft release.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: 1.95.0

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        # An archive needs a C library as new as its builder's, so these are the oldest Linux runners.
        runner: [ubuntu-22.04, ubuntu-22.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - name: Install the GNU tools that scripts/dist uses
        if: runner.os == 'macOS'
        run: |
          brew install coreutils gnu-tar
          printf '%s/libexec/gnubin\n' "$(brew --prefix coreutils)" "$(brew --prefix gnu-tar)" >>"$GITHUB_PATH"
      - name: Build the archive
        run: scripts/dist
      # On Linux this builds in a container with an old C library, which cannot share target/.
      - name: Build the wheel
        uses: PyO3/maturin-action@v1
        with:
          args: --release --out dist --target-dir target/wheel
          manylinux: "2_28"
          rust-toolchain: ${{ env.RUSTUP_TOOLCHAIN }}
      - name: Test the wheel
        run: |
          python -m pip install dist/*.whl -r python/requirements.txt
          python -m pytest python/tests
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: dist/
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --verify-tag --notes "See CHANGELOG.md."
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
