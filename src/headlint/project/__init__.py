"""The files of a project, and how they import one another. Nothing here is parsed until it is asked for."""

from headlint.project.files import Project
from headlint.project.modules import ModuleLocation
from headlint.project.roots import find_root

__all__ = ["ModuleLocation", "Project", "find_root"]
