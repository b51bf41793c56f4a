from tests.support.browser import chromium, page  # noqa: F401
from tests.support.workbench import town  # noqa: F401
