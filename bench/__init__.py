"""Benchmarks. Each prints ratios from one run. docs/performance.md has the method."""
