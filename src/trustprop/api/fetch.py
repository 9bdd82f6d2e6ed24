"""The job that downloads a dump."""

from pathlib import Path

from trustprop.api.common.options import Location
from trustprop.base.progress import log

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
    log.info(
        "This dump was uploaded on %s, and is %s MB.",
        min(f.uploaded for f in files),
        f"{size:,.1f}",
    )
    if item == ITEM:
        log.info(
            "The item %s ends in April 2024. Later dumps are items of their own; give one as"
            " --item stackexchange_20251231.",
            ITEM,
        )
    folder = internet_archive.default_folder(item) if out is None else Path(out).expanduser()
    return [internet_archive.download(mirror, item, file, folder) for file in files]
