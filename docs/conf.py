"""Settings for Sphinx, with which `make docs` builds the pages and the API reference into a site.

The site's source is the whole repository, so that the pages' relative links work here as they do on their own.
"""

import re

import warpseek

project, release = "warpseek", warpseek.__version__
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
root_doc = "README"
include_patterns = ["README.md", "CHANGELOG.md", "CONTRIBUTING.md", "docs/*.md", "docs/*.rst"]
html_theme, html_title, html_show_copyright = "furo", "warpseek", False
myst_heading_anchors = 3
default_role = "literal"  # Docstrings mark code with single backticks.
autodoc_member_order, autodoc_typehints, autodoc_preserve_defaults = "bysource", "none", True
napoleon_use_ivar = True


def add_contents(app, name, source):
    """List the pages in the order of the README's table of them."""
    if name == root_doc:
        pages = re.findall(r"\]\(([\w/]+)\.(?:md|rst)\)", source[0].partition("## Documentation")[2])
        source[0] += "\n```{toctree}\n:hidden:\n\n" + "\n".join(dict.fromkeys(pages)) + "\n```\n"


def setup(app):
    app.connect("source-read", add_contents)
