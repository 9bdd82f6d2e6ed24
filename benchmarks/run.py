"""Run the benchmarks, and print their tables.

    python benchmarks/run.py soc-sign-epinions.txt.gz [NAME...]

It needs Linux, GNU time, R with lme4, and `pip install -e ".[dev,benchmarks]"`. Run it alone.
Bitcoin OTC lies beside that file, beer and onstartups in ../communities, and Neovim in ../github.
"""

import sys
import tempfile
from pathlib import Path

import commands
import load
import peers
import release
import scale
import waiting

BENCHMARKS = {
    "topics": peers.labeled_lda_races,
    "ranking": peers.ranking_races,
    "triads": peers.triad_races,
    "mixed": peers.mixed_model_races,
    "reading": peers.reading_race,
    "about": peers.about_race,
    "builds": release.builds,
    "updates": release.updates,
    "repository": commands.repository,
    "queries": commands.queries,
    "routes": commands.routes,
    "history": commands.histories,
    "first": commands.first_use,
    "server": load.server,
    "pages": waiting.pages,
    "busy": waiting.busy_machine,
    "paths": waiting.path_growth,
    "growth": scale.growth,
    "network": scale.large_network,
}

if __name__ == "__main__":
    if len(sys.argv) < 2 or set(sys.argv[2:]) - set(BENCHMARKS):
        sys.exit(f"{__doc__}\nNames: {', '.join(BENCHMARKS)}")
    print("| stage | peer | their time over ours | ours | theirs | our first call | answers |")
    with tempfile.TemporaryDirectory() as scratch:
        for name in sys.argv[2:] or BENCHMARKS:
            BENCHMARKS[name](Path(sys.argv[1]), Path(scratch))
