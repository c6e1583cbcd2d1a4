# Builds the archive and the npm packages for each platform, and keeps them as artifacts. It publishes nothing.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - run: scripts/release
      - name: Open a plan with the npm packages
        env:
          PLANSEAT_HOME: ${{ runner.temp }}/home
          PLANSEAT_NO_OPEN: "1"
        run: |
          mkdir "$RUNNER_TEMP/project" && cd "$RUNNER_TEMP/project"
          npm init --yes && npm install "$GITHUB_WORKSPACE"/dist/*.tgz
          echo '# A plan' > plan.md
          npx planseat plan.md
          npx planseat show plan.md | grep 'A plan'
          npx planseat serve --stop
      - uses: actions/upload-artifact@v4
        with:
          name: planseat-${{ matrix.runner }}
          path: dist
          if-no-files-found: error
