# Builds the site and publishes it with GitHub Pages, so that a fork is a hosted lab.
# First choose Settings > Pages > Source: GitHub Actions. See docs/reference/hosting.md.
name: Publish the lab

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions: {}

# One deployment at a time, and none is cut short.
concurrency:
  group: pages
  cancel-in-progress: false

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    permissions:
      contents: read
      pages: read
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - id: pages
        uses: actions/configure-pages@v5
      # An export over the last one keeps its assets, for readers whose cached script still names them.
      # If the published site cannot be read, that must not stop a new one from replacing it.
      - name: Fetch the published assets
        env:
          SITE: ${{ steps.pages.outputs.base_url }}
        run: >
          python build.py fetch-assets "$SITE" dist/site ||
          echo "::warning::The published assets are not kept. Readers with the old page open must reload it."
      - name: Build the site
        run: python build.py site dist/site
      - uses: actions/upload-pages-artifact@v5
        with:
          path: dist/site

  # Only this job may publish, and it runs none of the project's code or dependencies.
  deploy:
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v5
