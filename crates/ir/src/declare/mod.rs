//! How a dialect describes its operations.
//!
//! Each operation has one [`Declaration`], written with [`operations!`](crate::operations). The
//! parser, the printer, the verifier, type inference and the reference pages all interpret it.

pub mod classes;
pub mod constraints;

mod info;
mod macros;
pub(crate) mod template;
mod type_rules;

use std::any::Any;
use std::ops::Range;

pub use self::classes::AttributeClass;
pub use self::constraints::TypeConstraint;
pub use self::info::{OperationInfo, OperationMap};
pub use self::type_rules::TypeRule;
pub(crate) use self::type_rules::{Slot, TypeSlots};
use crate::parse::Parser;
use crate::print::Printer;
use crate::rewrite::{Folded, Pattern};
use crate::{
    Attribute, Builder, Context, Ir, NamedAttribute, Operation, OperationState, Result, SymbolTables, Type, Types,
    Value,
};

/// A family of operations, types and attributes whose names share a prefix.
#[expect(clippy::type_complexity, reason = "a hook reads best with its signature in place")]
pub struct Dialect {
    /// The prefix.
    pub name: &'static str,
    /// One sentence on what it is for.
    pub summary: &'static str,
    /// Its operations: the `OPERATIONS` of each of its files.
    pub operations: &'static [&'static [&'static Declaration]],
    /// Its types.
    pub types: &'static [Syntax<Type>],
    /// Its attributes.
    pub attributes: &'static [Syntax<Attribute>],
    /// Makes an operation for a constant that one of its operations folded to.
    pub materialize: Option<fn(&mut Builder, Attribute, Type) -> Option<Value>>,
    /// Checks an attribute whose name has this prefix, on any operation or function argument.
    pub verify_attribute: Option<fn(&Ir, Operation, AttributeSite, NamedAttribute) -> Result>,
    /// Checks a tensor type whose encoding is one of its attributes, and says what is wrong.
    pub verify_encoding: Option<fn(&Context, Type) -> Result<(), String>>,
    /// Names that older text uses, each with what to write today.
    pub retired: &'static [(&'static str, &'static str)],
    /// Whether operations that it does not declare may have its prefix.
    pub is_open: bool,
    /// For a dialect that is only partly implemented: whether a `!dialect.name` or `#dialect.name`
    /// that it does not declare is kept as text. Its other operations count as unregistered.
    pub is_opaque: Option<fn(&str) -> bool>,
}

/// What an attribute is attached to.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum AttributeSite {
    /// The operation itself.
    Operation,
    /// The function argument at this position.
    Argument(usize),
    /// The function result at this position.
    Result(usize),
}

impl Dialect {
    /// A dialect with nothing in it, for `..Dialect::EMPTY`.
    pub const EMPTY: Self = Self {
        name: "",
        summary: "",
        operations: &[],
        types: &[],
        attributes: &[],
        materialize: None,
        verify_attribute: None,
        verify_encoding: None,
        retired: &[],
        is_open: false,
        is_opaque: None,
    };

    /// Every operation.
    pub fn declarations(&self) -> impl Iterator<Item = &'static Declaration> + use<> {
        self.operations.iter().copied().flatten().copied()
    }
}

/// The text of a dialect's type or attribute, after its name.
pub struct Syntax<T> {
    /// The dotted name.
    pub name: &'static str,
    /// What it is, for the reference.
    pub summary: &'static str,
    /// One of them, written in full.
    pub example: &'static str,
    /// Reads what follows the name, usually `<…>`.
    pub parse: fn(&mut Parser) -> Result<T>,
    /// Writes what follows the name, from the parameters.
    pub print: fn(&mut Printer, &[Attribute]),
    /// The stem of the alias under which it is printed, if it has one.
    pub alias: Option<&'static str>,
    /// Whether an attribute is a typed value, whose last parameter is its type.
    pub typed: bool,
}

impl<T> Syntax<T> {
    /// Syntax with no alias and no type.
    pub const fn new(
        name: &'static str,
        parse: fn(&mut Parser) -> Result<T>,
        print: fn(&mut Printer, &[Attribute]),
    ) -> Self {
        Self { name, summary: "", example: "", parse, print, alias: None, typed: false }
    }

    /// The same, with its entry in the reference.
    pub const fn described(self, summary: &'static str, example: &'static str) -> Self {
        Self { summary, example, ..self }
    }
}

/// Everything about one kind of operation.
#[expect(clippy::type_complexity, reason = "a hook reads best with its signature in place")]
pub struct Declaration {
    /// The dotted name.
    pub name: &'static str,
    /// One sentence on what it does.
    pub summary: &'static str,
    /// A use of it. Values that it does not define are typed by their use.
    pub example: &'static str,
    /// Its groups of operands. With two or more of varying size it gains `operandSegmentSizes`.
    pub operands: &'static [ValueField],
    /// Its groups of results.
    pub results: &'static [ValueField],
    /// Its inherent attributes, which MLIR calls properties.
    pub attributes: &'static [AttributeField],
    /// Its regions.
    pub regions: &'static [RegionField],
    /// Its successors.
    pub successors: &'static [SuccessorField],
    /// Its traits.
    pub traits: Traits,
    /// How the types of its parts follow from each other.
    pub types: &'static [TypeRule],
    /// What it does to memory, and to which operand or result.
    pub effects: &'static [(Effect, &'static str)],
    /// The operations that it may stand directly in; any, if this is empty.
    pub parents: &'static [&'static str],
    /// What ends each of its blocks, and is left out of the text when it has no operands.
    pub terminator: Option<&'static str>,
    /// The dialect whose prefix is left out directly inside it.
    pub default_dialect: Option<&'static str>,
    /// Its custom syntax, as a picture of the text after its name. Spaces are printed as written.
    ///
    /// | Piece | Stands for |
    /// |---|---|
    /// | `$name` | that group of operands, attribute, region or successor |
    /// | `$full(name)` | an attribute with the prefix or type that `$name` leaves out |
    /// | `$type(name)` | the types of a group, or of all `operands` or `results` |
    /// | `$signature(a, b)` | the types of two groups, as `(a) -> b` |
    /// | `$mixed(values, numbers)` | `[%a, 4]`, where `?` among the numbers stands for the next value |
    /// | `$attributes` | the other attributes, with a space before them if there are any |
    /// | `$keyword_attributes` | the same, after the word `attributes` |
    /// | `{ a}`, `{ a\| b}` | `a` if its first variable is present, else `b`; `^` after a variable picks another |
    /// | `{ word$name}` | `word`, if the unit attribute `name` is set |
    /// | `$other(names)` | one of [`Declaration::directives`] |
    /// | `\{` | a brace |
    pub format: Option<&'static str>,
    /// Hand-written pieces that its format refers to.
    pub directives: &'static [Directive],
    /// Reads syntax that is too irregular for a format.
    pub parse: Option<for<'c> fn(&mut Parser<'_, 'c>, &mut OperationState<'c>) -> Result>,
    /// Writes that syntax.
    pub print: Option<fn(&mut Printer, Operation)>,
    /// The name of its result at a position, in place of a number.
    pub result_name: Option<fn(&Ir, Operation, usize) -> Option<String>>,
    /// The name of an argument of one of its regions, in place of `%arg0`.
    pub argument_name: Option<fn(&Ir, Operation, Value) -> Option<&'static str>>,
    /// An attribute that follows from its other parts and is not stored, but that upstream caches
    /// and so shows in the generic form. The operation may be invalid.
    pub cached_attribute: Option<fn(&Ir, Operation) -> Option<(&'static str, Attribute)>>,
    /// Works out result types that `types` cannot.
    pub infer: Option<fn(&Ir, &OperationState) -> Option<Types>>,
    /// Checks what the fields above cannot say, before the contents of its regions are checked.
    pub verify: Option<fn(&Ir, Operation) -> Result>,
    /// The same, after them.
    pub verify_regions: Option<fn(&Ir, Operation) -> Result>,
    /// Checks the symbols that it refers to.
    pub verify_symbols: Option<fn(&Ir, Operation, &mut SymbolTables) -> Result>,
    /// Whether this one may run where it would not have, when that depends on its operands.
    pub is_speculatable: Option<fn(&Ir, Operation) -> bool>,
    /// Where the operands for a successor lie, when that is not a whole declared group.
    pub successor_operands: Option<fn(&Ir, Operation, usize) -> Range<usize>>,
    /// Replaces those operands.
    pub set_successor_operands: Option<fn(&mut Ir, Operation, usize, &[Value])>,
    /// Simplifies it without making an operation.
    pub fold: Option<fn(&mut Ir, Operation) -> Option<Folded>>,
    /// The patterns that bring it to canonical form.
    pub canonicalize: &'static [Pattern],
    /// Tables of functions that other crates define and look up by type.
    pub interfaces: &'static [&'static (dyn Any + Sync)],
}

impl Declaration {
    /// A declaration that says nothing, for `..Declaration::EMPTY`.
    pub const EMPTY: Self = Self {
        name: "",
        summary: "",
        example: "",
        operands: &[],
        results: &[],
        attributes: &[],
        regions: &[],
        successors: &[],
        traits: Traits::empty(),
        types: &[],
        effects: &[],
        parents: &[],
        terminator: None,
        default_dialect: None,
        format: None,
        directives: &[],
        parse: None,
        print: None,
        result_name: None,
        argument_name: None,
        cached_attribute: None,
        infer: None,
        verify: None,
        verify_regions: None,
        verify_symbols: None,
        is_speculatable: None,
        successor_operands: None,
        set_successor_operands: None,
        fold: None,
        canonicalize: &[],
        interfaces: &[],
    };
}

/// Stands in for the declaration of every operation that no dialect declares.
pub(crate) static UNREGISTERED: Declaration = Declaration::EMPTY;

bitflags::bitflags! {
    /// Facts about an operation that generic code acts on.
    #[derive(Clone, Copy, PartialEq, Eq, Debug)]
    pub struct Traits: u32 {
        /// It neither reads nor changes anything but its operands and results.
        const NO_EFFECTS = 1;
        /// It cannot fail or loop forever.
        const SPECULATABLE = 1 << 1;
        /// Both of those.
        const PURE = Self::NO_EFFECTS.bits() | Self::SPECULATABLE.bits();
        /// It also has the effects of the operations inside it.
        const RECURSIVE = 1 << 2;
        /// It ends a block.
        const TERMINATOR = 1 << 3;
        /// The order of its operands does not matter.
        const COMMUTATIVE = 1 << 4;
        /// Its result is its first declared attribute.
        const CONSTANT = 1 << 5;
        /// It applies to vectors and tensors element by element.
        const ELEMENTWISE = 1 << 6;
        /// All its operands and results have one type.
        const SAME_TYPE = 1 << 7;
        /// Its regions use no value from outside.
        const ISOLATED = 1 << 8;
        /// The symbols directly inside it have different names, and are looked up there.
        const SYMBOL_TABLE = 1 << 9;
        /// It defines the symbol that its `sym_name` names, if it has one.
        const SYMBOL = 1 << 10;
        /// Its blocks need no terminator.
        const NO_TERMINATOR = 1 << 11;
        /// In its regions a value may be used before it is defined.
        const GRAPH_REGIONS = 1 << 12;
        /// The values defined directly inside it are affine symbols.
        const AFFINE_SCOPE = 1 << 13;
        /// Stack allocations made inside it end with it.
        const ALLOCATION_SCOPE = 1 << 14;
        /// Its regions may run many times.
        const LOOP = 1 << 15;
        /// Its varying groups of operands all have one size, so it needs no segment sizes.
        const EVEN_GROUPS = 1 << 16;
        /// It only passes its operands on, to regions, successors, results or a callee, so they
        /// may have any type.
        const FORWARDS = 1 << 17;
    }
}

/// Something that an operation does to memory.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Effect {
    /// It reads.
    Read,
    /// It writes. With no field named, it changes the outside world.
    Write,
    /// It allocates.
    Allocate,
    /// It frees.
    Free,
}

/// How many things a field stands for.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Arity {
    /// Exactly one.
    One,
    /// One or none.
    Optional,
    /// Any number.
    Many,
}

/// A named group of operands or results.
pub struct ValueField {
    /// Its name.
    pub name: &'static str,
    /// How many values it has.
    pub arity: Arity,
    /// What their types must be.
    pub constraint: TypeConstraint,
}

/// A declared attribute.
pub struct AttributeField {
    /// The name of its accessor, by which formats and type rules know it.
    pub name: &'static str,
    /// Its name in the text.
    pub key: &'static str,
    /// Whether it must be given.
    pub is_required: bool,
    /// The text of the value that it takes when it is not given.
    pub default: Option<&'static str>,
    /// Whether that value is only assumed, and not stored, so that generic form does not show it.
    pub is_assumed: bool,
    /// What it must be, for a message.
    pub summary: &'static str,
    /// Whether a value is of the right class.
    pub accepts: fn(&Context, Attribute) -> bool,
    /// Reads the short form that a format uses.
    pub parse: fn(&mut Parser) -> Result<Attribute>,
    /// Writes that form.
    pub print: fn(&mut Printer, Attribute),
}

impl AttributeField {
    /// A field of class `C`.
    pub const fn of<C: AttributeClass>(
        name: &'static str,
        key: &'static str,
        is_required: bool,
        default: Option<&'static str>,
    ) -> Self {
        let accepts = |ctx: &Context, attribute| C::get(ctx, attribute).is_some();
        Self {
            name,
            key,
            is_required,
            default,
            is_assumed: false,
            summary: C::SUMMARY,
            accepts,
            parse: C::parse,
            print: C::print,
        }
    }

    /// What is wrong with a value that it does not accept, to follow the operation's name.
    pub(crate) fn complaint(&self, ctx: &Context, value: Attribute) -> String {
        format!("needs its `{}` to be {}, not `{}`", self.key, self.summary, value.display(ctx))
    }
}

/// How many blocks a region may have.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Blocks {
    /// Exactly one.
    One,
    /// One or none.
    AtMostOne,
    /// Any number.
    Any,
}

/// A declared region, or a last group of them.
pub struct RegionField {
    /// Its name.
    pub name: &'static str,
    /// How many regions it stands for.
    pub arity: Arity,
    /// How many blocks each may have.
    pub blocks: Blocks,
}

/// A declared successor, or a last group of them.
pub struct SuccessorField {
    /// Its name.
    pub name: &'static str,
    /// How many successors it stands for.
    pub arity: Arity,
    /// The group of operands that is passed to it.
    pub operands: &'static str,
}

/// A hand-written piece of a format. It is given the names written in its parentheses, and the
/// attributes among those are left out of `$attributes`.
#[derive(Clone, Copy)]
pub struct Directive {
    /// The name after `$`.
    pub name: &'static str,
    /// Reads it.
    pub parse: for<'c> fn(&mut Parser<'_, 'c>, &mut crate::parse::Fields<'_, 'c>, &[&'static str]) -> Result,
    /// Writes it.
    pub print: fn(&mut Printer, Operation, &[&'static str]),
}

/// An operation of a known kind, with named accessors. It dereferences to the [`Operation`].
pub trait View: Wrap + Into<Operation> {
    /// The declaration of the kind.
    const DECLARATION: &'static Declaration;
}

/// What a hook may take as its operation: a view, or the plain [`Operation`].
pub trait Wrap: Copy {
    /// Wraps an operation without checking its kind.
    fn wrap(op: Operation) -> Self;
}

impl Wrap for Operation {
    #[inline]
    fn wrap(op: Operation) -> Self {
        op
    }
}

/// Where group `group` lies among `count` values, when the varying groups share what is left evenly.
#[inline]
pub(crate) fn group_range(fields: &[ValueField], group: usize, count: usize) -> Range<usize> {
    let varying = |fields: &[ValueField]| fields.iter().filter(|field| field.arity != Arity::One).count();
    let Some(size) = count.saturating_sub(fields.len() - varying(fields)).checked_div(varying(fields)) else {
        return group..group + 1;
    };
    let earlier = varying(&fields[..group]);
    let start = group - earlier + earlier * size;
    start..start + if fields[group].arity == Arity::One { 1 } else { size }
}

/// The position of the field called `name`.
pub(crate) fn position(fields: &[ValueField], name: &str) -> usize {
    fields.iter().position(|field| field.name == name).unwrap_or_else(|| panic!("no field is called `{name}`"))
}

/// Everything that a file of declarations needs.
pub mod prelude {
    pub use super::Effect::{Allocate, Free, Read, Write};
    pub use super::TypeRule::{Derived, Same};
    pub use super::classes::*;
    pub use super::constraints::*;
    pub use super::{AttributeSite, Dialect, Directive, Syntax, Traits};
    pub use crate::parse::{Argument, Fields, Operand, Operands, Parser, TokenKind};
    pub use crate::prelude::*;
    pub use crate::print::{Printer, RegionStyle};
    pub use crate::{SymbolTables, attribute_classes, enumeration, flags, operations};

    /// Traits as plain bits, because `|` on [`Traits`] cannot be used in a constant.
    macro_rules! trait_bits {
        ($($name:ident)*) => {
            $(#[doc = concat!("[`Traits::", stringify!($name), "`].")] pub const $name: u32 = Traits::$name.bits();)*
        };
    }

    trait_bits! {
        NO_EFFECTS SPECULATABLE PURE RECURSIVE TERMINATOR COMMUTATIVE CONSTANT ELEMENTWISE SAME_TYPE ISOLATED SYMBOL_TABLE
        SYMBOL NO_TERMINATOR GRAPH_REGIONS AFFINE_SCOPE ALLOCATION_SCOPE LOOP EVEN_GROUPS FORWARDS
    }
}
