"""Print what an image installs: `requirements.py slim|full`. `constraints.txt` pins each line."""

import re
import sys
import tomllib
from pathlib import Path

NOT_IN_SLIM = {
    "gensim",
    "huggingface-hub",
    "kubernetes",
    "tokenizers",
    "stanza",
    "torch",
    "transformers",
    "ufal.udpipe",
}
"""What only inference and training need. Whatever depends on torch belongs here."""


def main(image: str) -> None:
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))
    for line in project["project"]["dependencies"]:
        if image == "full" or re.split(r"[^\w.-]", line)[0] not in NOT_IN_SLIM:
            print(line)


if __name__ == "__main__":
    main(*sys.argv[1:])
