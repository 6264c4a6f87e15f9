"""LaTeX as MathML, which browsers set without a script or a font download."""

from functools import lru_cache
from html import unescape

from markupsafe import Markup


@lru_cache(maxsize=256)
def mathml(latex: str) -> Markup:
    """A formula that cannot be converted is shown as it was written."""
    from xml.etree.ElementTree import tostring

    from latex2mathml.converter import convert_to_element

    try:
        formula = convert_to_element(latex, display="block")
    except Exception:  # The converter's errors share no base class.
        return Markup("<code>{}</code>").format(latex)
    # The library's own serializer unescapes everything, so that \text{a<b} would open a tag.
    for element in formula.iter():
        element.text = element.text and unescape(element.text)
    # A prime is already small and raised in text fonts, which are all that many machines have.
    for power in formula.iter("msup"):
        if power[-1].text in ("′", "″"):
            power.tag = "mrow"
    # Browsers leave no space after a function's name, so that ln x would read as lnx.
    for name in formula.iter("mi"):
        if len(name.text or "") > 1:
            name.set("style", "padding-right: .15em")
    return Markup(tostring(formula, encoding="unicode"))
