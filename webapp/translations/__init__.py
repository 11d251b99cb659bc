"""The gettext catalogs, and the functions that mark and translate messages."""

from webapp.translations.catalogs import CATALOG_DIRECTORY, N_, Nn_, Translatable, _, find_catalog_files, ngettext

__all__ = ["CATALOG_DIRECTORY", "N_", "Nn_", "Translatable", "_", "find_catalog_files", "ngettext"]
