"""Compiles the engine's loops as the package is built, so that nothing waits for them later."""

import sys
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class CompileLoops(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        sys.path.insert(0, str(Path(__file__).parent))
        from inkgate.signature import load_loops

        load_loops()
        build_data.update(pure_python=False, infer_tag=True)
