//! Runs compiled kernels on wasmtime or natively, and reads array files.
