"""The colours that plots, the report and exported graphs share."""

import colorsys

INK, FAINT, ALERT = "#1f2933", "#aab2bd", "#c2410c"
# The first four are Okabe and Ito's, which stay distinct under colour blindness.
COLOURS = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#6f4aa8", "#d55e00"),
    *("#56b4e9", "#8c9a1b", "#8c564b", "#17323f"),
)
GOLDEN = 0.381966


def group_colour(group: int) -> str:
    """A colour for each group from 0, and grey for -1, which is no group."""
    if group < len(COLOURS):
        return COLOURS[group] if group >= 0 else FAINT
    shades = colorsys.hls_to_rgb(group * GOLDEN % 1, (0.35, 0.5, 0.65)[group % 3], 0.6)
    return "#" + bytes(round(255 * shade) for shade in shades).hex()
