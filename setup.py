"""Refuses a Python that DGL has no wheel for. The metadata is in setup.cfg."""

import sys

from setuptools import setup

if sys.version_info >= (3, 13):
    sys.exit("hetero-sentiment needs Python 3.11 or 3.12: DGL publishes no wheels for 3.13 or later.")

setup()
