//! Attribute classes: what a declared attribute must be, what its accessor returns, and the short
//! form in which a format writes it.

use super::Syntax;
use crate::affine::{AffineMap, IntegerSet};
use crate::parse::Parser;
use crate::print::Printer;
use crate::{Attribute, AttributeKind, Context, IntoAttribute, NamedAttribute, Result, Type, attribute_classes};

/// A set of attributes with one Rust reading.
pub trait AttributeClass {
    /// The reading.
    type Value<'c>;
    /// What a member is, for a message.
    const SUMMARY: &'static str;

    /// Reads a member; `None` for any other attribute.
    fn get(ctx: &Context, attribute: Attribute) -> Option<Self::Value<'_>>;

    /// Parses the short form.
    fn parse(p: &mut Parser) -> Result<Attribute> {
        p.attribute()
    }

    /// Prints the short form.
    fn print(p: &mut Printer, attribute: Attribute) {
        p.attribute(attribute);
    }
}

attribute_classes! {
    AnyAttribute: Attribute = "any attribute", |_, attribute| Some(attribute);
    TypedValue: Attribute = "a value with a type", |ctx, attribute| attribute.ty(ctx).map(|_| attribute);
    Elements: Attribute = "dense or sparse elements", |ctx, attribute| attribute.is_elements(ctx).then_some(attribute);
    Unit: () = "`unit`", |_, attribute| (attribute == Attribute::UNIT).then_some(()), parse |_| Ok(Attribute::UNIT), print |_, _| {};
    Bool: bool = "`true` or `false`", |ctx, attribute| attribute.as_bool(ctx);
    I32: i64 = "an `i32`", |ctx, attribute| integer_of(ctx, attribute, Type::I32), parse |p| p.attribute_of(Type::I32), print print_untyped;
    I64: i64 = "an `i64`", |ctx, attribute| integer_of(ctx, attribute, Type::I64), parse |p| p.attribute_of(Type::I64), print print_untyped;
    Index: i64 = "an `index`", |ctx, attribute| integer_of(ctx, attribute, Type::INDEX), parse |p| p.attribute_of(Type::INDEX), print print_untyped;
    Text: &'c str = "a string", |ctx, attribute| attribute.as_str(ctx), parse |p| p.attribute_of(Type::NONE), print print_untyped;
    Bytes: &'c [u8] = "a string", |ctx, attribute| match attribute.kind(ctx) {
        AttributeKind::String { bytes, .. } => Some(bytes),
        _ => None,
    }, parse |p| p.attribute_of(Type::NONE), print print_untyped;
    SymbolName: &'c str = "a string", |ctx, attribute| attribute.as_str(ctx),
        parse |p| Ok(p.symbol_name()?.into_attribute(p)), print |p, name| _ = p.symbol_name(name.as_str(p.ir.ctx).unwrap_or_default());
    FlatSymbol: &'c str = "a symbol such as `@name`", |ctx, attribute| attribute.as_flat_symbol(ctx);
    AnyType: Type = "a type", |ctx, attribute| attribute.as_type(ctx);
    FunctionType: Type = "a function type", |ctx, attribute| attribute.as_type(ctx).filter(|ty| ty.as_function(ctx).is_some());
    Map: &'c AffineMap = "an affine map", |ctx, attribute| attribute.as_affine_map(ctx);
    Set: &'c IntegerSet = "an integer set", |ctx, attribute| attribute.as_integer_set(ctx);
    Array: &'c [Attribute] = "an array", |ctx, attribute| attribute.as_array(ctx);
    Dictionary: &'c [NamedAttribute] = "a dictionary", |ctx, attribute| attribute.as_dictionary(ctx);
    BoolArray: &'c [i64] = "an `array<i1>`", |ctx, attribute| attribute.as_dense_array(ctx, Type::I1),
        parse |p| parse_dense_array(p, Type::I1), print print_dense_array;
    I32Array: &'c [i64] = "an `array<i32>`", |ctx, attribute| attribute.as_dense_array(ctx, Type::I32),
        parse |p| parse_dense_array(p, Type::I32), print print_dense_array;
    I64Array: &'c [i64] = "an `array<i64>`", |ctx, attribute| attribute.as_dense_array(ctx, Type::I64),
        parse |p| parse_dense_array(p, Type::I64), print print_dense_array;
}

/// The class of `[a, b]` whose elements are all of class `C`.
pub struct ArrayOf<C>(std::marker::PhantomData<C>);

impl<C: AttributeClass> AttributeClass for ArrayOf<C> {
    type Value<'c> = Vec<C::Value<'c>>;
    const SUMMARY: &'static str = "an array with elements of the right kind";

    fn get(ctx: &Context, attribute: Attribute) -> Option<Self::Value<'_>> {
        attribute.as_array(ctx)?.iter().map(|&element| C::get(ctx, element)).collect()
    }
}

/// How an [`Enumeration`] is stored.
#[derive(Clone, Copy)]
pub enum Storage {
    /// As an integer attribute of this type. The short form is the word.
    Integer(Type),
    /// As the dialect attribute of this name. The short form is `<word>`.
    Dialect(&'static str),
}

/// Words that stand for numbers. See [`enumeration!`](crate::enumeration) and [`flags!`](crate::flags).
pub trait Enumeration: Copy + 'static {
    /// Each case and its word.
    const CASES: &'static [(Self, &'static str)];
    /// The words, for a message.
    const SUMMARY: &'static str;
    /// How it is stored.
    const STORAGE: Storage;
    /// For flags, what is printed between two.
    const SEPARATOR: Option<&'static str> = None;

    /// The number.
    fn code(self) -> i64;

    /// The case with this number.
    fn from_code(code: i64) -> Option<Self> {
        Self::CASES.get(usize::try_from(code).ok()?).map(|&(case, _)| case)
    }

    /// The case with this word.
    fn from_word(word: &str) -> Option<Self> {
        Self::CASES.iter().find(|&&(_, own)| own == word).map(|&(case, _)| case)
    }

    /// The word of a case; empty for a mix of flags that has no word of its own.
    fn word(self) -> &'static str {
        Self::CASES.iter().find(|(case, _)| case.code() == self.code()).map_or("", |&(_, word)| word)
    }

    /// The attribute.
    fn attribute(self, ctx: &Context) -> Attribute {
        match Self::STORAGE {
            Storage::Integer(ty) => ctx.integer_attribute(ty, self.code()),
            Storage::Dialect(name) => ctx.dialect_attribute(name, &[self.code().into_attribute(ctx)]),
        }
    }

    /// Reads the word, or for flags several.
    fn parse_words(p: &mut Parser) -> Result<Self> {
        let mut code = 0;
        loop {
            let word = Self::from_word(p.token_text().trim_matches('"'));
            code |= word.ok_or_else(|| p.unexpected(<Self as Enumeration>::SUMMARY))?.code();
            p.advance();
            if Self::SEPARATOR.is_none() || !p.eat(",") {
                return Self::from_code(code).ok_or_else(|| p.unexpected(<Self as Enumeration>::SUMMARY));
            }
        }
    }

    /// Writes the word, or for flags several.
    fn print_words(self, p: &mut Printer) {
        if !self.word().is_empty() {
            p.text(self.word());
            return;
        }
        let mut rest = self.code();
        for &(case, word) in Self::CASES {
            if case.code() != 0 && rest & case.code() == case.code() {
                p.text(Self::SEPARATOR.filter(|_| rest != self.code()).unwrap_or_default()).text(word);
                rest &= !case.code();
            }
        }
    }
}

impl<E: Enumeration> AttributeClass for E {
    type Value<'c> = E;
    const SUMMARY: &'static str = <E as Enumeration>::SUMMARY;

    #[inline]
    fn get(ctx: &Context, attribute: Attribute) -> Option<E> {
        E::from_code(match E::STORAGE {
            Storage::Integer(ty) => integer_of(ctx, attribute, ty)?,
            Storage::Dialect(name) => attribute.parameters(ctx, name)?.first()?.as_integer(ctx)?,
        })
    }

    fn parse(p: &mut Parser) -> Result<Attribute> {
        match E::STORAGE {
            Storage::Dialect(_) if !p.is("<") => p.attribute(),
            Storage::Dialect(_) => parse_in_angles::<E>(p),
            Storage::Integer(_) => Ok(E::parse_words(p)?.attribute(p)),
        }
    }

    fn print(p: &mut Printer, attribute: Attribute) {
        match attribute.kind(p.ir.ctx) {
            AttributeKind::Dialect { parameters, .. } => print_in_angles::<E>(p, parameters),
            _ => E::get(p.ir.ctx, attribute).into_iter().for_each(|case| case.print_words(p)),
        }
    }
}

/// The syntax of the dialect attribute that stores `E`.
pub const fn enumeration_syntax<E: Enumeration>() -> Syntax<Attribute> {
    let Storage::Dialect(name) = E::STORAGE else { panic!("the enumeration is stored as an integer") };
    Syntax::new(name, parse_in_angles::<E>, print_in_angles::<E>)
}

fn parse_in_angles<E: Enumeration>(p: &mut Parser) -> Result<Attribute> {
    Ok(p.between("<", ">", E::parse_words)?.attribute(p))
}

fn print_in_angles<E: Enumeration>(p: &mut Printer, parameters: &[Attribute]) {
    if let Some(case) = parameters.first().and_then(|code| E::from_code(code.as_integer(p)?)) {
        case.print_words(p.text("<"));
        p.text(">");
    }
}

#[inline]
fn integer_of(ctx: &Context, attribute: Attribute, ty: Type) -> Option<i64> {
    attribute.as_integer(ctx).filter(|_| attribute.ty(ctx) == Some(ty))
}

fn print_untyped(p: &mut Printer, attribute: Attribute) {
    p.attribute_without_type(attribute);
}

fn parse_dense_array(p: &mut Parser, element: Type) -> Result<Attribute> {
    if !p.is("[") {
        return p.attribute();
    }
    let values = p.list("[", "]", |p| p.dense_array_element(element))?;
    Ok(p.dense_array_attribute(element, &values))
}

fn print_dense_array(p: &mut Printer, attribute: Attribute) {
    if let AttributeKind::DenseArray { element, values } = attribute.kind(p.ir.ctx) {
        p.text("[").list(values, |p, &value| p.number(*element, value as u128)).text("]");
    }
}
