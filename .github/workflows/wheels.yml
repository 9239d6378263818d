# Builds each platform's wheel as scripts/build-wheels does, and tests it on that platform.
# This workflow has never run.
name: wheels

on:
  workflow_dispatch:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  wheel:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, platform: manylinux_2_17_x86_64 }
          - { runner: ubuntu-24.04-arm, platform: manylinux_2_17_aarch64 }
          - { runner: macos-15-intel, platform: macosx_11_0_x86_64 }
          - { runner: macos-15, platform: macosx_11_0_arm64 }
          - { runner: windows-2025, platform: win_amd64 }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: python -m pip install "cibuildwheel>=3,<4"
      - run: python -m cibuildwheel --output-dir dist
        env:
          CIBW_ENVIRONMENT: LATENTMT_PLATFORM=${{ matrix.platform }}
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: dist/*.whl
