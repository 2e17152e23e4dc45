//! Limits on the trees that scripts build. They are walked by recursion, and a few lines can share a subtree
//! so often that walking it would never end.

use terrace_ir::{Diagnostic, Error, Result};

/// The most levels of a tree or of a Python expression.
pub const MAX_DEPTH: usize = 300;
/// The most nodes of a tree or of a Python container.
pub const MAX_SIZE: usize = 4_000_000;

/// How large a tree is. It is collected from the bulks of a node's children.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bulk {
    pub size: usize,
    pub depth: usize,
}

impl FromIterator<Bulk> for Bulk {
    fn from_iter<Children: IntoIterator<Item = Bulk>>(children: Children) -> Self {
        children.into_iter().fold(Self { size: 1, depth: 1 }, Self::with)
    }
}

impl Bulk {
    /// With one more child.
    pub fn with(self, child: Self) -> Self {
        Self { size: self.size.saturating_add(child.size), depth: self.depth.max(child.depth + 1) }
    }

    pub fn check(self) -> Result<Self> {
        match self {
            Self { depth, .. } if depth > MAX_DEPTH => Err(too_deep()),
            Self { size, .. } if size > MAX_SIZE => {
                Err(Diagnostic::error(format_args!("this is larger than the limit of {MAX_SIZE} nodes")))
            }
            _ => Ok(self),
        }
    }
}

pub(crate) fn too_deep() -> Error {
    Diagnostic::error(format_args!("this is nested deeper than the limit of {MAX_DEPTH} levels"))
}
