"""The job that downloads a dump."""

from pathlib import Path

from trustprop.api.common.options import Location
from trustprop.base.notes import note

ITEM = "stackexchange"


def fetch(
    site: str, *, item: str = ITEM, out: Location | None = None, mirror: str = "https://archive.org"
) -> list[Path]:
    """Download a Stack Exchange site's dump, and return its files, which serve as a source.

    They are kept in the folder `out`, or else in the user's cache, and are not fetched twice.
    """
    from trustprop.sources.stackexchange import internet_archive

    mirror = mirror.rstrip("/")
    files = internet_archive.listing(mirror, item, site)
    size = sum(file.size for file in files) / 1e6
    note(f"This dump was uploaded on {min(f.uploaded for f in files)}, and is {size:,.1f} MB.")
    if item == ITEM:
        note(
            f"The item {ITEM} ends in April 2024. Later dumps are items of their own; give one as"
            f" `item=stackexchange_20251231`."
        )
    folder = internet_archive.default_folder(item) if out is None else Path(out).expanduser()
    return [internet_archive.download(mirror, item, file, folder) for file in files]
