#!/usr/bin/env python3
"""Sets up `.venv` with the locked versions, then runs Enseigne or its tests. It needs only a Python.

python3 run.py demo          any `enseigne` command
python3 run.py test [ARGS]   the tests; ARGS go to pytest
python3 run.py setup         only install, with the development tools
"""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
PYTHONS = ">=3.11,<3.15"  # those for which the locked versions have wheels, so that no compiler is needed


def program(environment: str, name: str) -> Path:
    return ROOT / environment / (f"Scripts/{name}.exe" if os.name == "nt" else f"bin/{name}")


def step(*command: object) -> None:
    if subprocess.call(list(map(str, command)), cwd=ROOT, stdout=sys.stderr):
        sys.exit(f"Setup failed at: {' '.join(map(str, command))}")


def set_up(development: bool) -> None:
    wanted = hashlib.sha256(b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "requirements.lock")))
    stamp, done = ROOT / ".venv" / "installed", f"{wanted.hexdigest()} {'dev' if development else ''}"
    if stamp.exists() and stamp.read_text().startswith(done):
        return
    print("Installing into .venv; this takes a minute or two, once.", file=sys.stderr)
    uv = program(".tools", "uv")
    if not uv.exists():
        step(sys.executable, "-m", "venv", ".tools")
        step(program(".tools", "python"), "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "uv")
    if not program(".venv", "python").exists():
        here = (3, 11) <= sys.version_info[:2] <= (3, 14)
        step(uv, "venv", "--quiet", "--clear", "--python", sys.executable if here else PYTHONS, ".venv")
    options = ["--quiet", "--compile-bytecode", "--python", program(".venv", "python"), "-c", "requirements.lock"]
    step(uv, "pip", "install", *options, "--editable", ".[dev]" if development else ".")
    stamp.write_text(done)


def main(arguments: "list[str]") -> int:
    job = arguments[0] if arguments else None
    set_up(development=job in ("test", "setup"))
    if job == "setup":
        return 0
    if job == "test":
        pytest = [str(program(".venv", "python")), "-m", "pytest", "--numprocesses=auto", "--dist=loadfile"]
        return subprocess.call([*pytest, *arguments[1:]], cwd=ROOT)
    return subprocess.call([str(program(".venv", "enseigne")), *arguments])


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
