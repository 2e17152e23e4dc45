//! Exact integer sets: emptiness, projection and bounds.
