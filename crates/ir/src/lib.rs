//! Terrace's intermediate representation: storage, text, verification and rewriting.
//!
//! A [`Context`] owns what is immutable and shared: dialects, types and attributes. An [`Ir`] owns
//! operations, blocks, regions and values. Everything is named by a small `Copy` handle; reading
//! is `handle.question(ir)` and writing is `ir.change(handle)`.
//!
//! This crate knows no dialect but [`builtin`]. Others describe themselves with [`operations!`].

pub mod affine;
pub mod builtin;
pub mod declare;
pub mod parse;
pub mod pass;
pub mod print;
pub mod rewrite;

mod attributes;
mod builder;
mod context;
mod diagnostic;
mod dominance;
mod effects;
mod float;
mod handle;
mod location;
mod sort;
mod storage;
mod symbols;
mod types;
mod verify;

pub use attributes::{
    Attribute, AttributeKind, DenseElements, ExternalResource, IntoAttribute, NamedAttribute, Number, ResourceValue,
    sign_extend, truncate,
};
pub use builder::{Builder, Draft, InsertionPoint};
pub use context::{Context, Identifier};
pub use cranelift_entity::{EntityRef, EntitySet, SecondaryMap};
pub use diagnostic::{Diagnostic, Error, Note, Position, Result, Severity, closest, counted, did_you_mean};
pub use dominance::{ControlFlowGraph, Dominance};
pub use float::FloatKind;
pub use location::{Location, LocationKind};
pub use rustc_hash::{FxHashMap as HashMap, FxHashSet as HashSet};
pub use smallvec::{SmallVec, smallvec};
pub use sort::{sort_by, sort_by_key};
pub use storage::{Block, Ir, Mapping, Operation, OperationState, Region, Results, Use, Value, Values};
pub use symbols::SymbolTables;
pub use types::{DYNAMIC, Signedness, Type, TypeKind, Types};
pub use verify::verify;

/// How deeply regions, types, attributes and expressions may nest. Every traversal recurses, and
/// a stack overflow in WebAssembly cannot be caught.
pub const MAX_NESTING: usize = 200;

/// Everything that the author of a dialect or a pass reaches for.
pub mod prelude {
    pub use crate::affine::{AffineExpr, AffineMap, IntegerSet};
    pub use crate::declare::View;
    pub use crate::rewrite::{FoldResult, Folded, Pattern};
    pub use crate::{
        Attribute, AttributeKind, Block, Builder, Context, DYNAMIC, Diagnostic, FloatKind, HashMap, HashSet,
        InsertionPoint, IntoAttribute, Ir, Location, Mapping, Operation, OperationState, Region, Result, SmallVec,
        Type, TypeKind, Types, Value, Values, counted, ensure, pattern, smallvec, sort_by, sort_by_key,
    };
}
