name: build

on: [push, pull_request]

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable
      - run: cargo build --locked
      - run: cargo check --locked --no-default-features
      - run: cargo run --locked -- check --text HELLO
      - if: runner.os == 'Linux'
        run: scripts/test
