"""Course text as safe HTML, with pictures and MathML. Needs the `html` extra.

`rendering` calls each stage in turn. `formats` turns each text format into HTML, with `markdown`
for Markdown and `mathml` for formulas. `pictures` sets picture URLs. `cleaning` keeps only what
is safe, so that no other stage has to be trusted. `limits` refuses text that would take long.
"""

from graspkit.errors import needs_extra

with needs_extra("html", "Rendering course text"):
    from graspkit.render.rendering import to_html

__all__ = ["to_html"]
