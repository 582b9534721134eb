"""Installs `webapp/` as `zhrel_webapp`, so that it cannot shadow another project's `webapp`."""

from setuptools import find_packages, setup

setup(
    packages=[*find_packages(include=["zhrel", "zhrel.*"]), "zhrel_webapp"],
    package_dir={"zhrel_webapp": "webapp"},
)
