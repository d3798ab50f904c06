"""Runs the suite under LLVM's lit and FileCheck, with the settings of lit.toml.

TAHR=target/debug/tahr LLVM_PREFIX=/usr/lib/llvm-22 lit testsuite
"""

import atexit
import importlib
import os
import platform
import re
import shutil
import tempfile
import tomllib
from pathlib import Path
from typing import Any

# lit puts these two into the file's globals before it runs it.
config: Any = globals()["config"]
lit_config: Any = globals()["lit_config"]


def find_tahr() -> str:
    """Return the program named by `--param tahr=` or TAHR."""
    given = lit_config.params.get("tahr") or os.environ.get("TAHR")
    found = shutil.which(given) if given else None
    if found is None:
        lit_config.fatal("set TAHR or --param tahr= to the path of the tahr program")
    return str(found)


def find_llvm_tool(name: str) -> str:
    """Return a tool from LLVM_PREFIX if that is set, and else from PATH."""
    prefix = os.environ.get("LLVM_PREFIX")
    found = shutil.which(name, path=Path(prefix, "bin") if prefix else None)
    if found is None:
        lit_config.fatal(f"cannot find {name}: put it on PATH, or set LLVM_PREFIX")
    return str(found)


source_root = Path(__file__).resolve().parent
settings = tomllib.loads((source_root / "lit.toml").read_text(encoding="utf-8"))

exec_root = Path(tempfile.mkdtemp(prefix="tahr-lit-"))
atexit.register(shutil.rmtree, exec_root, ignore_errors=True)

tools = exec_root / ".tools"
tools.mkdir()
(tools / "tahr").symlink_to(Path(find_tahr()).absolute())
for tool in ("FileCheck", "not"):
    (tools / tool).symlink_to(Path(find_llvm_tool(tool)).absolute())

config.name = settings["name"]
config.suffixes = settings["suffixes"]
config.excludes = settings["excludes"]
config.test_source_root = str(source_root)
config.test_exec_root = str(exec_root)
# Imported by name, because lit ships no types and is installed outside Python's path.
formats = importlib.import_module("lit.formats")
config.test_format = formats.ShTest(execute_external=False)

machine = platform.machine().lower()
architecture = {"amd64": "x86_64", "arm64": "aarch64"}.get(machine, machine)
config.available_features.update([architecture, f"system-{platform.system().lower()}"])
config.available_features.update(settings.get("features", []))

for name, value in settings.get("substitutions", {}).items():
    config.substitutions.append((re.escape(name), value))
# lit 22 no longer has a %T of its own.
config.substitutions.append(("%T", str(exec_root)))

config.environment.update(os.environ)
config.environment.update(settings.get("environment", {}))
config.environment["PATH"] = os.pathsep.join([str(tools), config.environment["PATH"]])

# LLVM's lit can enforce a time limit only where psutil is installed.
can_time_out, _ = lit_config.maxIndividualTestTimeIsSupported
if can_time_out and not lit_config.maxIndividualTestTime:
    lit_config.maxIndividualTestTime = settings["timeout"]
