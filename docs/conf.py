"""The manual as a site. Its source is the whole repository, so links work there and here alike."""

import re

from adcascade.policies import POLICIES

project = "adcascade"
root_doc = "README"
include_patterns = ["README.md", "CHANGELOG.md", "CONTRIBUTING.md", "docs/*.md"]
exclude_patterns = [".*", "build", "results"]

extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
myst_heading_anchors = 3
default_role = "literal"  # Docstrings mark code as Markdown does.
autodoc_member_order = "bysource"
autodoc_typehints = "none"
autodoc_inherit_docstrings = False
autodoc_preserve_defaults = True
add_module_names = False
toc_object_entries = False
napoleon_use_param = napoleon_use_rtype = False
napoleon_custom_sections = [("Attributes", "params_style")]

html_theme = "sphinx_book_theme"
html_title = project
html_static_path = ["static"]
html_css_files = ["site.css"]
html_copy_source = html_show_copyright = html_use_index = html_domain_indices = False
html_show_search_summary = False  # It needs a server, and the site is opened from disk too.
html_theme_options = {
    "use_download_button": False,
    "use_fullscreen_button": False,
    "navbar_persistent": [],  # The sidebar has the search box.
    "footer_content_items": [],
}


def add_sidebar(app, name, source):
    """The sidebar is the README's list of pages. A page that it leaves out fails the build."""
    if name == root_doc:
        tables = re.findall(r"^\| (.*) \| what it covers \|\n((?:\|.*\n)+)", source[0], re.M)
        for caption, table in tables:
            pages = re.findall(r"^\| \[(.*?)\]\((.*?)\.md\)", table, re.M)
            entries = "".join(f"{title.replace('`', '')} <{page}>\n" for title, page in pages)
            source[0] += f"\n```{{toctree}}\n:hidden:\n:caption: {caption}\n\n{entries}```\n"


def add_policies(app, name, source):
    entries = (
        f".. autoclass:: {cls.__name__}\n\n   Its name in a scenario is ``{key}``.\n"
        for key, cls in POLICIES.items()
    )
    source[0] = source[0].replace(".. each of POLICIES", "\n".join(entries))


def setup(app):
    app.connect("source-read", add_policies)
    app.connect("source-read", add_sidebar)
