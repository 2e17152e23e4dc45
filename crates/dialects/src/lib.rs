//! The MLIR dialects that Terrace knows. Each has a folder with its declarations, custom syntax,
//! verifiers, folds and canonical forms.

pub mod affine;
pub mod arith;
pub mod bufferization;
pub mod cf;
pub mod check;
pub mod chlo;
pub mod complex;
pub mod flow;
pub mod func;
pub mod index;
pub mod linalg;
pub mod llvm;
pub mod machine;
pub mod math;
pub mod memref;
pub mod quant;
pub mod reference;
pub mod scalar;
pub mod scf;
pub mod sdy;
pub mod shaped;
pub mod sparse_tensor;
pub mod stablehlo;
pub mod tensor;
pub mod ub;
pub mod vector;

use terrace_ir::Context;
use terrace_ir::declare::Dialect;

macro_rules! lists {
    (essentials: $($essential:ident)*; extras: $($extra:ident)*;) => {
        /// Every dialect but `builtin`, which a context always has.
        pub static ALL: &[&Dialect] = &[$(&$essential::DIALECT,)* $(&$extra::DIALECT),*];

        /// The dialects of loops over buffers, and those below them. A program that uses only this list does not
        /// link the others.
        pub static ESSENTIALS: &[&Dialect] = &[$(&$essential::DIALECT),*];

        /// The names of the others.
        pub static EXTRA_NAMES: &[&str] = &[$(stringify!($extra)),*];
    };
}

lists! {
    essentials: affine arith cf func index llvm machine math memref scf ub vector;
    extras: bufferization check chlo complex linalg quant sdy sparse_tensor stablehlo tensor;
}

/// A context that knows every dialect.
pub fn context() -> Context {
    Context::new(ALL)
}
