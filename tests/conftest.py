"""Fixtures for every test that needs the built site."""

import pytest


@pytest.fixture(scope="session")
def site_files():
    """The site as {path: bytes}, built once. It is in memory, so a later build cannot change it under a test."""
    from bundling.site import build_site

    return build_site()
