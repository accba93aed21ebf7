name: CI

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "0 5 * * 1"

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
      # The compiler that the workspace needs, and whose messages the tests pin.
      - run: rustup toolchain install 1.95 --profile minimal --component clippy,rustfmt
      - run: bash .ci/run
        shell: bash
        env:
          RUSTUP_TOOLCHAIN: "1.95"

  # Watching a folder relies on how Cargo reads rustc's list of inputs, which may change.
  freshness:
    strategy:
      fail-fast: false
      matrix:
        toolchain: [stable, beta]
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install ${{ matrix.toolchain }} --profile minimal
      - run: cargo +${{ matrix.toolchain }} test --locked --test it builds::freshness
