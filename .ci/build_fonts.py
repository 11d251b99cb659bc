"""Subset the bundled fonts into static/fonts. Run it again when a page uses a character outside FONT_SUBSETS.

Needs `pip install fonttools brotli`. The argument is the node_modules directory that this command creates:
npm install inter-ui@4.1.1 @fontsource-variable/jetbrains-mono@6.0.3
"""

import sys
from pathlib import Path

from fontTools import subset
from fontTools.ttLib import TTFont
from fontTools.varLib.instancer import instantiateVariableFont

OUTPUT_DIRECTORY = Path(__file__).resolve().parents[1] / "static/fonts"
INTER = "inter-ui/variable/InterVariable.woff2"
JETBRAINS_MONO = "@fontsource-variable/jetbrains-mono/files/jetbrains-mono-latin-wght-normal.woff2"
LATIN = "20-7E,A0-FF,152-153,2009,2013-2014,2018-201E,2022,2026,202F,2039-203A,20AC"
GREEK = "394,3A3,3C0,3C3"
SYMBOLS = "2190-2194,2211-2212,221A,221E,2248,2260,2264-2265,2501,2505,25B2,25BC,25CF,2605,2665,2713,2717"
# Keep in sync with the unicode-range in site.css.
LATIN_EXTENDED = "100-151,154-24F,1E00-1EFF"
FONT_SUBSETS = {
    "inter-latin.woff2": (INTER, f"{LATIN},{GREEK},{SYMBOLS}"),
    "inter-latin-extended.woff2": (INTER, LATIN_EXTENDED),
    "jetbrains-mono-latin.woff2": (JETBRAINS_MONO, f"{LATIN},{GREEK},{SYMBOLS}"),
}
# Inter has no box-drawing characters, which the training chart's legend uses. These glyphs replace them.
GLYPH_ALIASES = {"━": "—", "┅": "…"}


def add_glyph_aliases(font: TTFont) -> None:
    for table in font["cmap"].tables:
        for alias, original in GLYPH_ALIASES.items():
            if ord(original) in table.cmap:
                table.cmap[ord(alias)] = table.cmap[ord(original)]


def restrict_tabular_forms(font: TTFont) -> None:
    """Inter's `tnum` feature also widens hyphens, brackets and spaces, which spoils prose. Keep digits and signs."""
    tabular_glyphs = {font.getBestCmap()[ord(character)] for character in "0123456789+−"}
    table = font["GSUB"].table
    for record in table.FeatureList.FeatureRecord:
        if record.FeatureTag == "tnum":
            for index in record.Feature.LookupListIndex:
                for subtable in table.LookupList.Lookup[index].SubTable:
                    mapping = getattr(subtable, "ExtSubTable", subtable).mapping
                    for glyph in mapping.keys() - tabular_glyphs:
                        del mapping[glyph]


def build_subset(source_path: Path, unicodes: str, output_path: Path) -> None:
    font = TTFont(source_path, recalcTimestamp=False)
    add_glyph_aliases(font)
    restrict_tabular_forms(font)
    # No ligatures: learners must see `!=` as they would type it.
    subsetter = subset.Subsetter(subset.Options(layout_features=["kern", "tnum"]))
    subsetter.populate(unicodes=subset.parse_unicodes(unicodes))
    subsetter.subset(font)
    axis_limits = {axis.axisTag: None for axis in font["fvar"].axes} | {"wght": (400, 700)}
    instantiateVariableFont(font, axis_limits).save(output_path)


if __name__ == "__main__":
    for name, (source, unicodes) in FONT_SUBSETS.items():
        build_subset(Path(sys.argv[1], source), unicodes, OUTPUT_DIRECTORY / name)
