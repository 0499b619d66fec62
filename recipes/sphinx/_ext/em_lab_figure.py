"""The directive `em-lab`: a figure of EM Lab.

Its options are the element's attributes, and `height` in pixels. Its text is shown wherever the figure cannot be, as
in a PDF. The lab is looked for in _static/em-lab/, or at the address `em_lab_url` in conf.py.
"""

from html import escape
from typing import Any, ClassVar
from urllib.parse import quote, urlsplit

from docutils import nodes
from docutils.parsers.rst import directives
from sphinx.addnodes import download_reference
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective
from sphinx.writers.html5 import HTML5Translator

FILES = ("src", "recording")


class FigureNode(nodes.container):
    """Writers other than HTML's take it for a plain container, and so show its text."""


class Figure(SphinxDirective):
    has_content = True
    option_spec: ClassVar = {
        **dict.fromkeys(("preset", "controls", "theme", "words", "lang", *FILES), directives.unchanged_required),
        **dict.fromkeys(("autoplay", "loop"), directives.flag),
        "height": lambda text: directives.positive_int((text or "").removesuffix("px")),
    }

    def run(self) -> list[nodes.Node]:
        figure = FigureNode(options=self.options)
        self.set_source_info(figure)
        self.state.nested_parse(self.content, self.content_offset, figure)
        if not self.content:
            figure += nodes.paragraph(text="An interactive figure, which needs a browser with JavaScript.")
        for name in FILES:
            address = urlsplit(self.options.get(name, ""))
            if address.path and not address.netloc:
                # Sphinx copies the file of a download into the site, and warns if it is missing.
                file = download_reference(reftarget=self.options[name], refdoc=self.env.docname, option=name)
                figure += nodes.paragraph("", "", file)
        return [figure]


def open_figure(writer: HTML5Translator, figure: FigureNode) -> None:
    options = dict(figure["options"])
    for file in list(figure.findall(lambda node: isinstance(node, download_reference) and "option" in node)):
        if "filename" in file:
            options[file["option"]] = f"{writer.builder.dlpath}/{quote(file['filename'])}"
        figure.remove(file.parent)
    options["style"] = f"display:block;height:{options.pop('height', 530)}px;margin-block:1em"
    attributes = " ".join(f'{name}="{escape(value or "")}"' for name, value in options.items())
    writer.body.append(f"<em-lab {attributes}>")


def close_figure(writer: HTML5Translator, _: FigureNode) -> None:
    writer.body.append("</em-lab>\n")


def add_script(app: Sphinx, _page: str, _template: str, _context: Any, doctree: nodes.document | None) -> None:
    if doctree and doctree.next_node(FigureNode):
        app.add_js_file(f"{app.config.em_lab_url.rstrip('/')}/em-lab.js", type="module")


def setup(app: Sphinx) -> dict[str, bool]:
    app.add_config_value("em_lab_url", "em-lab", "html")
    app.add_node(FigureNode, html=(open_figure, close_figure))
    app.add_directive("em-lab", Figure)
    app.connect("html-page-context", add_script)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
