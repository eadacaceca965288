"""AscendC operator directories: definition, build, cache and tiling."""
