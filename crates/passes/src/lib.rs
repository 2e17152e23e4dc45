//! Terrace's analyses, transforms and lowerings.
