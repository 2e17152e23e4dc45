//! The named operations, whose maps and bodies follow from their names.
//!
//! Each is one row of a table, holding its [`Definition`]. This is the row of `linalg.matvec`:
//!
//! ```text
//! MatvecOp = "linalg.matvec"(Letters("mk: mk, k -> m"), MultiplyAdd)
//! ```
//!
//! One parser, one printer, one body builder and one verifier interpret all the rows.

/// Declares named operations, in groups that have the same attributes. A row gives the indexing,
/// the formula, any canonical patterns of its own, and what follows the name in an example.
macro_rules! named_operations {
    ($(attributes $attributes:tt {
        $($(#[doc = $doc:expr])+ $view:ident = $name:literal($indexing:expr, $formula:expr $(, $pattern:path)*), $example:expr;)*
    })*) => {
        use crate::linalg::canonicalize::sizes;

        operations! {$($(
            $(#[doc = $doc])+
            $view = $name(inputs: many(ANY), outputs: many(SHAPED)) -> (result_tensors: many(RANKED_TENSOR))
                attributes $attributes
                regions(region: one(AtMostOne))
            {
                traits: RECURSIVE,
                effects: crate::linalg::structured::EFFECTS,
                parse: super::syntax::parse,
                print: super::syntax::print,
                example: concat!("%0 = ", $name, $example),
                cached_attribute: super::indexing::memoized_maps,
                verify: super::verify::verify,
                verify_regions: super::verify::verify_regions,
                is_speculatable: crate::linalg::structured::is_speculatable,
                fold: sizes::fold_buffer_casts,
                canonicalize: [pattern!(sizes::erase_empty_loops), pattern!(sizes::infer_static_sizes) $(, pattern!($pattern))*],
                interfaces: [&super::indexing::STRUCTURE, &super::Definition { indexing: $indexing, formula: $formula }],
            }
        )*)*}
    };
}

/// The operands and result of an example, from the shapes of its tensors.
macro_rules! on {
    ($a:literal -> $out:literal) => {
        on!("%a : tensor<", $a, ">"; $out)
    };
    ($a:literal, $b:literal -> $out:literal) => {
        on!("%a, %b : tensor<", $a, ">, tensor<", $b, ">"; $out)
    };
    ($a:literal, $b:literal, zeros -> $out:literal) => {
        on!("%a, %b, %a_zero, %b_zero : tensor<", $a, ">, tensor<", $b, ">, i32, i32"; $out)
    };
    ($($inputs:literal),+; $out:literal) => {
        concat!(" ins(", $($inputs,)+ ") outs(%init : tensor<", $out, ">) -> tensor<", $out, ">")
    };
}

pub(super) mod contraction;
pub(super) mod convolution;
pub(super) mod pointwise;
pub(super) mod pooling;

mod cast;
mod formula;
mod function;
mod indexing;
mod syntax;
mod verify;

use terrace_ir::declare::{AttributeClass, Declaration};
use terrace_ir::prelude::*;

pub use self::cast::Cast;
pub use self::formula::Formula;
pub use self::function::Function;
pub(super) use self::function::{BINARY_FUNCTION, TERNARY_FUNCTION, UNARY_FUNCTION};
pub use self::indexing::{Indexing, maps_attribute};
pub(super) use self::verify::verify_dialect_attribute;
use super::YieldOp;

/// What a named operation means. It is an interface of the operation.
pub struct Definition {
    /// Which elements meet.
    pub indexing: Indexing,
    /// What is done with them.
    pub formula: Formula,
}

/// The attribute with which some operations replace their usual maps.
const INDEXING_MAPS: &str = "indexing_maps";

/// The attribute in which upstream keeps the maps that it has worked out.
const MEMOIZED_MAPS: &str = "linalg.memoized_indexing_maps";

impl Definition {
    /// That of a kind of operation, if it is a named one.
    pub fn find(declaration: &Declaration) -> Option<&'static Self> {
        declaration.interfaces.iter().find_map(|&own| (own as &dyn std::any::Any).downcast_ref())
    }

    pub(super) fn of(declaration: &Declaration) -> &'static Self {
        Self::find(declaration).expect("the operation is a named one")
    }

    /// Adds to `state` what its name implies: its usual maps, if it stores them, and the contents
    /// of its body, at whose end `b` is.
    pub(super) fn complete(&self, b: &mut Builder, state: &mut OperationState) -> Result {
        let ctx = b.ir.ctx;
        if stores_maps(state.info.declaration) && state.get(ctx, INDEXING_MAPS).is_none() {
            let maps = self.indexing.maps(b, &state.operands, |_| None);
            state.set(ctx, INDEXING_MAPS, indexing::maps_attribute(ctx, maps));
        }
        let formula = self.formula.choose(state.get(ctx, "kind").and_then(|kind| Function::get(ctx, kind)));
        let cast = state.get(ctx, "cast").and_then(|cast| Cast::get(ctx, cast)).unwrap_or(Cast::Signed);
        let arguments = Values::from(b.point.block(b).arguments(b));
        let value = formula.build(b, cast, &arguments).map_err(|problem| {
            Diagnostic::error_at(ctx, b.location, format_args!("`{}` {problem}", state.info.name()))
        })?;
        YieldOp::build(b, &[value]).finish();
        Ok(())
    }
}

/// Whether its maps are an attribute, which the text may give.
fn stores_maps(declaration: &Declaration) -> bool {
    declaration.attributes.iter().any(|field| field.key == INDEXING_MAPS)
}
