"""Given the file of one array, find the files of the network's other arrays in the same directory."""

from pathlib import Path

from webapp.errors import InputError, Notice
from webapp.models.importing.array_files import ARRAY_SUFFIXES
from webapp.models.importing.names import is_bias_name, is_weights_name, is_wih_name, strip_role
from webapp.translations import N_


def list_array_files(directory: Path) -> list[Path]:
    """Most .npz files are complete models, so one counts only if it is named as a matrix."""
    return [
        path
        for path in sorted(directory.glob("[!.]*"))
        if path.is_file()
        and (path.suffix.lower() in ARRAY_SUFFIXES or (path.suffix == ".npz" and is_weights_name(path.stem)))
    ]


def find_companion_files(path: Path) -> tuple[list[Path], list[Notice]]:
    """Return the files to read with `path`, and a note on any bias file that belongs to no network."""
    siblings = _list_siblings(path)
    bias_files = [sibling for sibling in siblings if _is_bias_file(sibling)]
    weight_files = [sibling for sibling in siblings if sibling not in bias_files]
    if is_weights_name(path.stem):
        weight_files = [sibling for sibling in weight_files if is_weights_name(sibling.stem)]
    partners = _select_same_network(path, weight_files) or _find_only_partner(path, weight_files)
    if not partners and not is_weights_name(path.stem):
        # The "b" of a.npy and b.npy does not stand for a bias.
        return _find_only_partner(path, bias_files), []

    other_networks = [other for other in weight_files if other not in partners and is_weights_name(other.stem)]
    if not other_networks and not _select_same_network(path, bias_files):
        return partners + bias_files, []
    unmatched = [bias.name for bias in bias_files if not _select_same_network(bias, [path, *weight_files])]
    message = N_("Not read, because the name does not match %(name)s: %(names)s.")
    notes = [Notice(message, name=path.name, names=unmatched)] if unmatched else []
    return partners + _select_same_network(path, bias_files), notes


def _list_siblings(path: Path) -> list[Path]:
    """Where an array was saved in several formats, keep the one with the suffix of `path`."""
    paths = list_array_files(path.parent)
    suffix = path.suffix.lower()
    stems = {other.stem.casefold() for other in paths if other.suffix.lower() == suffix}
    return [
        other
        for other in paths
        if not other.samefile(path) and (other.suffix.lower() == suffix or other.stem.casefold() not in stems)
    ]


def _is_bias_file(path: Path) -> bool:
    return is_bias_name(path.stem) and not is_weights_name(path.stem)


def _select_same_network(path: Path, candidates: list[Path]) -> list[Path]:
    return [other for other in candidates if strip_role(other.name) == strip_role(path.name)]


def _find_only_partner(path: Path, weight_files: list[Path]) -> list[Path]:
    """When no name matches, accept a file that is the only one left without a partner of its own."""
    unpaired = [other for other in weight_files if len(_select_same_network(other, weight_files)) == 1]
    if is_weights_name(path.stem):
        candidates = [other for other in unpaired if is_wih_name(other.stem) != is_wih_name(path.stem)]
    else:
        candidates = [other for other in unpaired if other.suffix.lower() == path.suffix.lower()]
    if len(candidates) > 1:
        message = N_(
            "The other matrix for %(name)s could be any of %(names)s. "
            "Name the two files alike, such as my_wih.npy and my_who.npy, or put them in a zip."
        )
        raise InputError(message, name=path.name, names=[other.name for other in candidates[:10]])
    return candidates
