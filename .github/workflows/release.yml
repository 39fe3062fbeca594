name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          - { os: ubuntu-latest, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: macos-latest, target: aarch64-apple-darwin }
    runs-on: ${{ matrix.os }}
    env:
      TARGET: ${{ matrix.target }}
      # The first version with posix_spawn_file_actions_addchdir_np.
      MACOSX_DEPLOYMENT_TARGET: "10.15"
    steps:
      - uses: actions/checkout@v5
      - run: cargo test --locked
      - name: Build the binary and its wheel
        run: |
          tags=()
          if [[ $TARGET == *linux* ]]; then
            # A static binary runs on any distribution, and starts sooner.
            export RUSTFLAGS="-C target-feature=+crt-static"
            tags=(--compatibility manylinux_2_17)
          fi
          pipx run maturin build --release --target "$TARGET" --out dist "${tags[@]}"
      - name: Make the archive
        run: |
          name="hookwright-$GITHUB_REF_NAME-$TARGET"
          mkdir -p "$name/completions"
          cp -R "target/$TARGET/release/hookwright" README.md LICENSE-* docs schemas "$name"
          "$name/hookwright" man > "$name/hookwright.1"
          for shell in bash zsh fish; do
            "$name/hookwright" completions "$shell" > "$name/completions/hookwright.$shell"
          done
          tar czf "dist/$name.tar.gz" "$name"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
          path: dist
      - name: Make the npm packages
        run: |
          mkdir unpacked
          for archive in dist/*.tar.gz; do tar xzf "$archive" -C unpacked; done
          binary() { ls unpacked/*-"$1"*/hookwright; }
          npm/pack dist \
            "linux-x64=$(binary x86_64-unknown-linux)" "linux-arm64=$(binary aarch64-unknown-linux)" \
            "darwin-x64=$(binary x86_64-apple)" "darwin-arm64=$(binary aarch64-apple)"
      - name: Draft the release
        working-directory: dist
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          sha256sum -- *.tar.gz *.tgz *.whl > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --repo "$GITHUB_REPOSITORY" --generate-notes -- *.tar.gz *.tgz *.whl SHA256SUMS
