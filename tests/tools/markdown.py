"""Finds the examples in a page of the manual. As a script, prints one language's: markdown.py PAGE LANGUAGE."""

import re
import sys
from pathlib import Path


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", Path(page).read_text(), re.MULTILINE | re.DOTALL)


if __name__ == "__main__":
    print(*blocks(*sys.argv[1:]))
