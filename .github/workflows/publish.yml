name: Publish

# The release workflow leaves a draft. Publishing it sends its packages to the registries.
on:
  release:
    types: [published]

permissions:
  contents: read

jobs:
  packages:
    runs-on: ubuntu-latest
    environment: registries
    steps:
      - name: Download the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh release download "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY"
          sha256sum --check SHA256SUMS
      - name: Publish to npm
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
        run: |
          registry=$(npm config get registry)
          npm config set "${registry#https:}:_authToken" "$NPM_TOKEN"
          # The binaries go first, so that nobody can install the main package without them.
          for package in hookwright-{linux,darwin}-*.tgz hookwright-[0-9]*.tgz; do
            npm publish "./$package"
          done
      - name: Publish to PyPI
        env:
          TWINE_USERNAME: __token__
          TWINE_PASSWORD: ${{ secrets.PYPI_TOKEN }}
        run: pipx run twine upload ./*.whl
