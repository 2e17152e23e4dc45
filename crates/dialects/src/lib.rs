//! The MLIR dialects that Terrace knows.
