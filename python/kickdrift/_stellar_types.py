"""What a star can be."""

import enum
import re


class StellarType(enum.IntEnum):
    """The numbers of Hurley, Pols & Tout (2000)."""

    LOW_MASS_MAIN_SEQUENCE = 0
    MAIN_SEQUENCE = 1
    HERTZSPRUNG_GAP = 2
    RED_GIANT = 3
    CORE_HELIUM_BURNING = 4
    EARLY_AGB = 5
    PULSING_AGB = 6
    HELIUM_MAIN_SEQUENCE = 7
    HELIUM_HERTZSPRUNG_GAP = 8
    HELIUM_GIANT = 9
    HELIUM_WHITE_DWARF = 10
    CARBON_WHITE_DWARF = 11
    OXYGEN_WHITE_DWARF = 12
    NEUTRON_STAR = 13
    BLACK_HOLE = 14
    NONE = 15


def type_named(name: str) -> int | None:
    """In any letter case, with blanks or underscores between its words."""
    known = {**StellarType.__members__, "WHITE_DWARF": StellarType.CARBON_WHITE_DWARF}
    return known.get("_".join(re.findall("[A-Z]+", name.upper())))
