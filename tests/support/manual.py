"""The manual's snippets, for tests to run as they stand there."""

import re
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]


def snippets(page, language="python"):
    text = (CHECKOUT / page).read_text()
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
