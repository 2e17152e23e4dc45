//! A compiler for MLIR that runs anywhere.
