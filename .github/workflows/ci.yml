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
  lint:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 24
          cache: npm
      - run: npm ci
      - run: npm run lint
      - run: npm run typecheck
      - run: npm run knip

  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest]
        node: [20, 24]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          # The package tests clone this checkout.
          fetch-depth: 0
      - uses: actions/setup-node@v4
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      - run: .ci/install-tools
      - name: Allow the namespaces that give tests a small disk and a closed network
        if: runner.os == 'Linux'
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: npm ci
      - run: npm test
      - run: npm run test:workspace
      - run: npm run test:proof
      - run: npm run test:e2e
      - run: npm run test:package
      - uses: mamba-org/setup-micromamba@v2
        if: runner.os == 'Linux'
        with:
          environment-name: gitea
          create-args: gitea=1.25 act=0.2.87 actionlint
          init-shell: none
      - run: PATH="$PATH:$MAMBA_ROOT_PREFIX/envs/gitea/bin" npm run test:forge
        if: runner.os == 'Linux'
      # Only Linux can keep the real agent CLIs off the network.
      - run: npm run test:agents
        if: runner.os == 'Linux'
