//! What a compiled kernel and the program that calls it agree on.
