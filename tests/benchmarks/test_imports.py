import importlib
import pkgutil

import benchmarks


def test_every_benchmark_still_finds_what_it_imports():
    found = pkgutil.walk_packages(benchmarks.__path__, "benchmarks.")
    assert len([importlib.import_module(module.name) for module in found]) > 30
