import pytest
from browsing import chromium, visiting


@pytest.fixture
def visit():
    """Playwright's event loop ends with each test, as the language server's tests need their own."""
    with chromium() as browser, visiting(browser) as visit:
        yield visit
