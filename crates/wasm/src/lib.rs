//! Encodes machine form as a WebAssembly module.
