"""The work folder as one encrypted file, since whoever can open a pull request can read a cache."""

import subprocess
import tarfile
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

from trustprop.base.errors import TrustpropError

# With a count of its own for hashing the key, gpg needs no agent.
_ENCRYPT = ("--symmetric", "--cipher-algo", "AES256", "--s2k-count", "65011712", "-z", "1")


def seal(folder: Path, file: Path, key: str) -> None:
    with TemporaryDirectory(dir=folder.parent) as scratch:
        with tarfile.open(archive := Path(scratch, "kept.tar"), "w") as tar:
            tar.add(folder, ".")
        if not _gpg(archive, file, key, *_ENCRYPT):
            raise TrustpropError("gpg could not encrypt the store, so it is not kept.")


def unseal(file: Path, folder: Path, key: str) -> bool:
    """Whether the key fits and the file is whole. If not, nothing is unpacked."""
    with TemporaryDirectory(dir=folder.parent) as scratch:
        if not _gpg(file, archive := Path(scratch, "kept.tar"), key, "--decrypt"):
            return False
        with tarfile.open(archive) as tar:
            tar.extractall(folder, filter="data")
    return True


def _gpg(source: Path, target: Path, key: str, *how: str) -> bool:
    """gpg would also "decrypt" a file that was never encrypted, so its own report is checked."""
    with TemporaryDirectory() as home:
        options = ["--homedir", home, "--batch", "--yes", "--no-autostart", "--no-symkey-cache"]
        options += ["--pinentry-mode", "loopback", "--passphrase-fd", "0", "--status-fd", "1"]
        ran = subprocess.run(
            ["gpg", *options, "--output", target, *how, source],
            input=sha256(key.encode()).hexdigest().encode(),  # gpg reads only one line
            capture_output=True,
        )
    done = (b"[GNUPG:] DECRYPTION_OKAY", b"[GNUPG:] END_ENCRYPTION")
    return ran.returncode == 0 and any(line in done for line in ran.stdout.splitlines())
