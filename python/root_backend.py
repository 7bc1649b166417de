"""The build backend of the repository's root: setuptools, in this folder."""

import os

from setuptools.build_meta import *  # noqa: F403

os.chdir(os.path.dirname(__file__))
