"""Usage: fetch_source.py REQUIREMENT FOLDER

Downloads a package's source archive from where the user's pip would, without building it.
"""

import json
import os
import subprocess
import sys
import tempfile
import venv

# pip's own reading of its files, its variables and its defaults.
ASK_PIP = """
import json
from pip._internal.commands import create_command
print(json.dumps(vars(create_command("install").parse_args([])[0]), default=str))
"""


def main(requirement: str, folder: str) -> None:
    os.makedirs(folder, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as tools:
        venv.create(tools, with_pip=True)
        python = [f"{tools}/bin/python", "-I"]
        subprocess.check_call([*python, "-m", "pip", "install", "-q", "--no-compile", "unearth"])
        pip = json.loads(subprocess.check_output([*python, "-c", ASK_PIP]))
        indexes = [] if pip["no_index"] else [pip["index_url"], *pip["extra_index_urls"]]
        options = [f"--index-url={each}" for each in indexes]
        options += [f"--find-link={each}" for each in pip["find_links"]]
        options += [f"--trusted-host={each}" for each in pip["trusted_hosts"]]
        if pip["cert"]:
            os.environ["SSL_CERT_FILE"] = pip["cert"]
        options += ["--no-binary", "--download", folder]
        sys.exit(subprocess.call([*python, "-m", "unearth", *options, requirement]))


if __name__ == "__main__":
    main(*sys.argv[1:])
