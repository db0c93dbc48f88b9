"""Writes what pip would, for a package that CMake installs: the dist-info folder and the commands.

Distributions may lack a scikit-build-core new enough to do it. Needs Python 3.11.
"""

import sys
from pathlib import Path

import tomllib


def write(project_file: Path, version: str, output: Path) -> None:
    project = tomllib.loads(project_file.read_text(encoding="utf-8"))["project"]
    folder = output / f"{project['name']}-{version}.dist-info"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "METADATA").write_text(
        f"Metadata-Version: 2.1\nName: {project['name']}\nVersion: {version}\n"
        f"Summary: {project['description']}\nRequires-Python: {project['requires-python']}\n"
    )
    groups = {"console_scripts": project["scripts"], **project["entry-points"]}
    (folder / "entry_points.txt").write_text(
        "".join(
            f"[{group}]\n" + "".join(f"{name} = {target}\n" for name, target in entries.items())
            for group, entries in groups.items()
        )
    )
    (output / "bin").mkdir(exist_ok=True)
    for name, target in project["scripts"].items():
        module, function = target.split(":")
        program = f"from {module} import {function}\n\nraise SystemExit({function}())\n"
        (output / "bin" / name).write_text(f"#!{sys.executable}\n{program}")


if __name__ == "__main__":
    write(Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3]))
