"""Write stores.zip: generated communities, as release 0.2.0 stored them.

It must run with that release installed, and with the tests folder on PYTHONPATH.
"""

import shutil
import tempfile
from pathlib import Path

import lives

import trustprop

assert trustprop.__version__ == "0.1.0", "this is not release 0.2.0, which still had that number"
scratch = Path(tempfile.mkdtemp())
for save in (lives.as_github, lives.as_slack, lives.as_discourse):
    life = lives.Life(seed=0, threads=12)
    life.threads[0].posts[0].is_deleted = save is lives.as_slack
    save(life, source := scratch / save.__name__)
    trustprop.build(source, scratch / "stores" / save.__name__)
shutil.make_archive(str(Path(__file__).with_name("stores")), "zip", scratch / "stores")
