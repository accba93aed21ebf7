name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      # The oldest supported compiler, and the one whose messages the tests pin.
      - run: rustup toolchain install 1.95 --profile minimal --component clippy,rustfmt
      - run: bash .ci/run
        shell: bash
        env:
          RUSTUP_TOOLCHAIN: "1.95"
