"""Write `constraints.txt` from the versions that are installed."""

from importlib.metadata import distribution
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

HEADER = (
    "# What the Makefile, CI and the images install; torch pins CUDA itself. From `make pins`.\n"
)


def pin(name: str, extras: set[str], pins: dict[str, str]) -> None:
    for line in distribution(name).requires or ():
        needed = Requirement(line)
        if needed.marker and not any(needed.marker.evaluate({"extra": e}) for e in {"", *extras}):
            continue
        key = canonicalize_name(needed.name)
        if key not in pins or needed.extras:
            # Without the build's label, so that the CPU and the CUDA torch both satisfy it.
            pins[key] = Version(distribution(key).version).public
            pin(key, needed.extras, pins)


def main() -> None:
    pins: dict[str, str] = {}
    pin("emenda", {"dev"}, pins)
    lines = "".join(f"{name}=={version}\n" for name, version in sorted(pins.items()))
    (Path(__file__).parents[1] / "constraints.txt").write_text(HEADER + lines, encoding="utf-8")


if __name__ == "__main__":
    main()
