"""A report as HTML, with its pictures inside it."""

from base64 import b64encode

from jinja2 import Environment, PackageLoader, StrictUndefined

from causalkit.report.document import Image, Report


def as_html(report: Report, whole_page: bool) -> str:
    """A page to save, or just the part that a notebook shows. Every name is escaped."""
    templates = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    template = templates.get_template("page.html")
    return template.render(report=report, whole_page=whole_page, embed=_embed)


def _embed(image: Image) -> dict[str, str]:
    picture = image.draw()
    png = b64encode(picture._repr_png_()).decode()
    return {"src": f"data:image/png;base64,{png}", "alt": picture.alt or picture.get_suptitle()}
