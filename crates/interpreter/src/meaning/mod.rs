//! What each operation does. A file lists the meanings of one dialect, or of one kind of operation.

mod affine;
mod bufferization;
mod constant;
mod control;
mod elementwise;
mod linalg;
mod memref;
mod quant;
mod stablehlo;
mod tensor;
mod vector;
mod views;

use std::sync::LazyLock;

use terrace_dialects::linalg::LinalgOp;
use terrace_dialects::scalar::Scalar;
use terrace_ir::declare::{OperationMap, Traits, Wrap};

pub use self::control::successor;
use self::prelude::*;
pub use self::vector::number_text;

/// Gives the results of one kind of operation.
type Meaning = fn(&mut Evaluator, Operation) -> Outcome<Data>;

/// Lists meanings as `SomeOp => function`, where the function may take the view.
macro_rules! meanings {
    ($($view:ty => $meaning:expr),* $(,)?) => {
        pub const MEANINGS: &[(&terrace_ir::declare::Declaration, $crate::meaning::Meaning)] = &[$((<$view as View>::DECLARATION, |e, op| {
            let meaning: fn(&mut Evaluator, $view) -> Outcome<Data> = $meaning;
            meaning(e, terrace_ir::declare::Wrap::wrap(op))
        })),*];
    };
}
use meanings;

mod prelude {
    pub use terrace_host::faults;
    pub use terrace_ir::prelude::*;

    pub(super) use super::{give, give_numbers, meanings, nothing};
    pub use crate::datum::{Data, Datum, Format, Number, Origin};
    pub use crate::evaluator::Evaluator;
    pub use crate::memory::{BufferView, Owner, Sizes, count, dot, points, row_major};
    pub use crate::stop::{Fault, Outcome, observe, require, require_equal, require_index};
}

pub fn meaning_of(ir: &Ir, op: Operation) -> Option<Meaning> {
    static TABLE: LazyLock<OperationMap<Meaning>> = LazyLock::new(|| {
        let lists = [
            affine::MEANINGS,
            bufferization::MEANINGS,
            constant::MEANINGS,
            control::MEANINGS,
            elementwise::MEANINGS,
            linalg::MEANINGS,
            memref::MEANINGS,
            quant::MEANINGS,
            tensor::MEANINGS,
            vector::MEANINGS,
            vector::memory::MEANINGS,
            vector::reduce::MEANINGS,
            views::MEANINGS,
        ];
        [&lists, stablehlo::MEANINGS].concat().concat().into_iter().collect()
    });
    Some(match TABLE.get(ir, op) {
        Some(&meaning) => meaning,
        // The evaluator itself passes on what a terminator yields.
        None if op.has(ir, Traits::TERMINATOR) => |_, _| Ok(Data::new()),
        None if op.interface::<Scalar>(ir).is_some() => elementwise::apply,
        None if LinalgOp::of(ir, op).is_some() => |e, op| linalg::structured(e, LinalgOp::wrap(op)),
        None => return None,
    })
}

fn give(result: impl Into<Datum>) -> Outcome<Data> {
    Ok(smallvec![result.into()])
}

/// Gives the scalar or the vector that is the result of `op`.
fn give_numbers(e: &Evaluator, op: Operation, numbers: impl IntoIterator<Item = Number>) -> Outcome<Data> {
    give(Format::of(e.ir, op.result(e.ir).ty(e.ir))?.datum(numbers))
}

/// The results of an operation that only has an effect.
fn nothing(effect: Outcome<()>) -> Outcome<Data> {
    effect.map(|()| Data::new())
}
