"""Puts the jars into the wheel: those in the folder SERAC_JARS, or else newly built ones."""

import os
import subprocess
import sysconfig
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# Those of `make release`, which hold the engine for both.
_PORTABLE = "manylinux_2_17_x86_64.manylinux_2_17_aarch64"


class JarsHook(BuildHookInterface[Any]):
    """Hatchling finds it by its base class."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        """Runs before the wheel is packed."""
        folder = os.environ.get("SERAC_JARS")
        platform = _PORTABLE
        if folder is None:
            subprocess.run(["make", "spark-jars"], cwd=self.root, check=True)
            folder = "dist"
            platform = sysconfig.get_platform().replace("-", "_").replace(".", "_")
        jars = sorted(Path(self.root, folder).glob("serac-spark-*.jar"))
        if not jars:
            raise FileNotFoundError(f"{folder} has no serac-spark-*.jar")
        build_data["force_include"] |= {str(jar): f"serac/jars/{jar.name}" for jar in jars}
        build_data["tag"] = f"py3-none-{platform}"
