"""Makes installed binaries independent of the toolchain: bundle.py LIBRARIES LICENSES BINARY...

It copies the libraries that they need into one folder, and those libraries' licenses into another. The copies get
new file names and new symbol names, so that they never meet another protobuf, oneDNN or OpenMP in the same process.
auditwheel renames only files, and leaves out the C++ runtime.

The toolchain's own Python runs this, as a step of `cmake --install`.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

TOOLCHAIN = Path(sys.prefix)
# Exceptions and locales need one C++ runtime in a process. So these keep their symbols' names and come after the
# system's, which leaves them to supply only the few functions that it is too old to have.
RUNTIME = ("libstdc++.so.6", "libgcc_s.so.1")
# Packages whose code is compiled in.
COMPILED_IN = {"cli11", "cpp-httplib", "cuda-nvtx-dev", "eigen", "libhwy", "nanobind", "nlohmann_json", "rapidjson"}


def run(tool: str, *arguments: str | Path) -> list[str]:
    return subprocess.check_output([TOOLCHAIN / "bin" / tool, *arguments], text=True).split()


def original(library: str) -> Path:
    return TOOLCHAIN / "lib" / library


def private(library: str) -> str:
    return library.replace(".so", "-hotgraph.so", 1)


def needed(binary: Path) -> list[str]:
    """The toolchain's libraries that a binary names. The C library is not one."""
    return [library for library in run("patchelf", "--print-needed", binary) if original(library).exists()]


def closure(binaries: Iterable[Path]) -> set[str]:
    found: set[str] = set()
    while new := {library for binary in binaries for library in needed(binary)} - found:
        found |= new
        binaries = map(original, new)
    return found


def symbols(libraries: Iterable[str]) -> set[str]:
    flags = ["--dynamic", "--defined-only", "--just-symbols", "--without-symbol-versions"]
    return set(run("x86_64-conda-linux-gnu-nm", *flags, *map(original, libraries)))


def relink(binary: Path, folder: Path, new_symbols: str, flags: list[str]) -> None:
    """Points a binary at the copies in a folder, and applies more of patchelf's flags."""
    old_path = ":".join(run("patchelf", "--print-rpath", binary)).split(":")
    path = [f"$ORIGIN/{os.path.relpath(folder, binary.parent)}", *(p for p in old_path if p.startswith("$ORIGIN"))]
    replacements = [word for library in needed(binary) for word in ("--replace-needed", library, private(library))]
    run("x86_64-conda-linux-gnu-strip", "--strip-unneeded", binary)
    run("patchelf", "--set-rpath", ":".join(path), "--rename-dynamic-symbols", new_symbols, *replacements, binary)
    run("patchelf", *flags, binary)


def bundle(binaries: list[Path], libraries: set[str], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w") as new_symbols:
        new_symbols.writelines(f"{name} hotgraph.{name}\n" for name in symbols(libraries) - symbols(RUNTIME))
        new_symbols.flush()
        for library in libraries:
            copy = Path(shutil.copy(original(library), folder / private(library)))
            relink(copy, folder, new_symbols.name, ["--set-soname", copy.name])
        for binary in binaries:
            runtime = RUNTIME if needed(binary) else ()
            system = [word for name in runtime for word in ("--add-needed", name)]
            relink(binary, folder, new_symbols.name, system)


def copy_licenses(libraries: set[str], folder: Path) -> None:
    files = {f"lib/{original(library).resolve().name}" for library in libraries}
    lines = []
    for record in sorted(TOOLCHAIN.glob("conda-meta/*.json")):
        package = json.loads(record.read_text())
        name = package["name"]
        if name in COMPILED_IN or not files.isdisjoint(package["files"]):
            shutil.copytree(TOOLCHAIN / "licenses" / name, folder / name, dirs_exist_ok=True)
            lines.append(f"{name} {package['version']}: {package['license']}\n")
    (folder / "THIRD-PARTY.txt").write_text("".join(lines))


if __name__ == "__main__":
    library_folder, license_folder, *installed = map(Path, sys.argv[1:])
    dependencies = closure(installed)
    bundle(installed, dependencies, library_folder)
    copy_licenses(dependencies, license_folder)
