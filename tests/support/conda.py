"""Other programs from conda-forge. `python -m support.conda 3.9` prints the path of that Python."""

from __future__ import annotations

import asyncio
import sys
from pathlib import Path

from .binaries import TOOLS, cached_folder


def install_program(package: str, version: str) -> Path:
    """Return the prefix that holds the package and what it needs."""
    return cached_folder(f"{package}-{version}", lambda prefix: asyncio.run(_install(f"{package}={version}", prefix)))


async def _install(spec: str, prefix: Path) -> None:
    import rattler  # noqa: PLC0415 - slow to import, and needed on the first run only

    gateway, machine = rattler.Gateway(cache_dir=TOOLS / "repodata"), rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], [spec], gateway=gateway, virtual_packages=machine)
    await rattler.install(records, prefix, cache_dir=TOOLS / "packages", show_progress=False)


if __name__ == "__main__":
    print(install_program("python", sys.argv[1]) / "bin" / "python")
