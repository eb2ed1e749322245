"""Makes g2lc importable on a node where nothing can be installed. It uses only the standard library."""

import configparser
import os
import re
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
_REQUIREMENTS = Path(__file__).with_name("wheels.txt")


def _missing_packages() -> list[str]:
    names = re.findall(r"^[\w-]+", _REQUIREMENTS.read_text(encoding="utf-8"), re.MULTILINE)
    return [name for name in names if find_spec(name.replace("-", "_")) is None]


def _unpack_wheels(folder: Path, site: Path) -> None:
    """Put the wheels into `site` if this Python lacks a package. Exit if that package is not among them."""
    missing = _missing_packages()
    if not missing:
        return
    wheels = sorted(folder.glob("*.whl"))
    brought = {wheel.name.partition("-")[0].replace("_", "-").lower() for wheel in wheels}
    absent = [name for name in missing if name not in brought]
    if absent:
        sys.exit(
            f"{sys.executable} lacks {', '.join(absent)}, and so does {folder}; "
            "run `make wheels` on a machine with a network, and copy that folder here"
        )
    options = ["--quiet", "--no-index", "--no-deps", "--no-compile", "--no-cache-dir", "--target", str(site)]
    command = [sys.executable, "-m", "pip", "--isolated", "--disable-pip-version-check", "install", *options, *wheels]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"cannot unpack the wheels of {folder} for {sys.executable}:\n{done.stderr.strip()}")


def _link_package(site: Path) -> None:
    """Assemble the package from links to the checkout, as `package_dir` in setup.cfg maps its folders."""
    setup = configparser.ConfigParser()
    setup.read(ROOT / "setup.cfg", encoding="utf-8")
    folders = dict(line.split(" = ") for line in setup["options"]["package_dir"].strip().splitlines())
    package = site / "g2lc"
    package.mkdir(parents=True)
    for entry in (ROOT / folders.pop("g2lc")).iterdir():
        (package / entry.name).symlink_to(entry)
    for name, folder in folders.items():
        (package / name.removeprefix("g2lc.")).symlink_to(ROOT / folder)


def prepare(scratch: Path, wheels: Path) -> dict[str, str]:
    """Return the environment variables for a stage. It writes only under `scratch`, and reaches for no network."""
    site = scratch / "site"
    _unpack_wheels(wheels, site)
    _link_package(site)
    paths = [str(site), str(ROOT / "benchmarks"), os.environ.get("PYTHONPATH", "")]
    return {
        **os.environ,
        "PYTHONPATH": os.pathsep.join(filter(None, paths)),
        "PYTHONUNBUFFERED": "1",
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        "HF_HUB_OFFLINE": "1",
        "HF_HUB_CACHE": str(scratch / "hub"),
        "HF_ASSETS_CACHE": str(scratch / "assets"),
        "WANDB_MODE": "disabled",
    }
