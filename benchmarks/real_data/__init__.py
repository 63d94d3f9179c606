"""Build the folder of real files that the benchmarks and the real-data tests take: see docs/data.md."""
