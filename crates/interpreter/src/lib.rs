//! The reference meaning of every operation that Terrace runs.
