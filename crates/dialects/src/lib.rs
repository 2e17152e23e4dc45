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

/// Every dialect but `builtin`, which a context always has.
pub static ALL: &[&Dialect] = &[
    &affine::DIALECT,
    &arith::DIALECT,
    &bufferization::DIALECT,
    &cf::DIALECT,
    &check::DIALECT,
    &chlo::DIALECT,
    &complex::DIALECT,
    &func::DIALECT,
    &index::DIALECT,
    &linalg::DIALECT,
    &llvm::DIALECT,
    &machine::DIALECT,
    &math::DIALECT,
    &memref::DIALECT,
    &quant::DIALECT,
    &scf::DIALECT,
    &sdy::DIALECT,
    &sparse_tensor::DIALECT,
    &stablehlo::DIALECT,
    &tensor::DIALECT,
    &ub::DIALECT,
    &vector::DIALECT,
];

/// The dialects of MLIR itself. A program that names only these does not link the others.
pub static ESSENTIALS: &[&Dialect] = &[
    &affine::DIALECT,
    &arith::DIALECT,
    &bufferization::DIALECT,
    &cf::DIALECT,
    &complex::DIALECT,
    &func::DIALECT,
    &index::DIALECT,
    &linalg::DIALECT,
    &llvm::DIALECT,
    &machine::DIALECT,
    &math::DIALECT,
    &memref::DIALECT,
    &quant::DIALECT,
    &scf::DIALECT,
    &sparse_tensor::DIALECT,
    &tensor::DIALECT,
    &ub::DIALECT,
    &vector::DIALECT,
];

/// A context that knows every dialect.
pub fn context() -> Context {
    Context::new(ALL)
}
