name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check:
    # On the runner itself: in a container, the tests that watch a real disk would find none.
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
      - name: Run the checks, as root
        # Some tests become another user, who can't enter the runner's home.
        run: |
          sudo cp -r . /opt/fenris
          sudo /opt/fenris/.ci/run
