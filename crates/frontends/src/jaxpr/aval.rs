//! Abstract values, which are jaxpr's types: `f32[2,n]`, `key<fry>[]`, `Tok`.

use std::fmt;

use terrace_dialects::stablehlo::token_type;
use terrace_ir::Signedness;
use terrace_ir::prelude::*;

use super::Dimension;

/// The type of an array.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Aval {
    /// The type of its elements.
    pub dtype: Dtype,
    /// Its sizes.
    pub shape: Vec<Dimension>,
}

/// The type of an element.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Dtype {
    /// A boolean.
    Bool,
    /// A signed integer of this many bits.
    Signed(u32),
    /// An unsigned integer of this many bits.
    Unsigned(u32),
    /// A float.
    Float(FloatKind),
    /// A complex number with parts of this kind.
    Complex(FloatKind),
    /// The key of the random number generator with this tag. It is stored as a last dimension of `u32`.
    Key(&'static str),
    /// The tangent of an integer, which holds nothing. It is stored as a boolean.
    Float0,
    /// A token, which has no shape.
    Token,
}

/// The tag of each generator, and the words in its key.
const GENERATORS: [(&str, i64); 3] = [("fry", 2), ("rbg", 4), ("urbg", 4)];

impl Aval {
    /// An array of known sizes.
    pub fn new(dtype: Dtype, shape: &[i64]) -> Self {
        Self { dtype, shape: shape.iter().map(|&size| size.into()).collect() }
    }

    /// The same shape, with other elements.
    pub fn with_dtype(&self, dtype: Dtype) -> Self {
        Self { dtype, shape: self.shape.clone() }
    }

    /// How many dimensions it has.
    pub fn rank(&self) -> usize {
        self.shape.len()
    }

    /// The same, with another size in one dimension.
    pub fn with_size(&self, axis: usize, size: Dimension) -> Self {
        let mut aval = self.clone();
        aval.shape[axis] = size;
        aval
    }

    /// The array of just these dimensions, in this order.
    pub fn only(&self, axes: &[i64]) -> Self {
        Self { dtype: self.dtype, shape: axes.iter().map(|&axis| self.shape[axis as usize].clone()).collect() }
    }

    /// The array of all but these dimensions.
    pub fn without(&self, axes: &[i64]) -> Self {
        self.only(&(0..self.rank() as i64).filter(|axis| !axes.contains(axis)).collect::<Vec<_>>())
    }

    /// Some of its dimensions, and then the one that holds the words of a key, if it has that.
    pub fn with_word_axis(&self, axes: &[i64]) -> Vec<i64> {
        axes.iter().copied().chain(self.dtype.words().map(|_| self.rank() as i64)).collect()
    }

    /// The type of what it has at an index of its first few dimensions.
    pub fn without_leading(&self, count: usize) -> Self {
        Self { dtype: self.dtype, shape: self.shape.iter().skip(count).cloned().collect() }
    }

    /// The array of numbers that stores it. That is itself, but for keys.
    pub fn physical(&self) -> Self {
        let words = self.dtype.words();
        let shape = self.shape.iter().cloned().chain(words.map(Dimension::from)).collect();
        Self { dtype: if words.is_some() { Dtype::Unsigned(32) } else { self.dtype }, shape }
    }

    /// Its sizes, with [`DYNAMIC`] for those that are symbolic.
    pub fn sizes(&self) -> Vec<i64> {
        self.shape.iter().map(|size| size.constant().unwrap_or(DYNAMIC)).collect()
    }

    /// Whether no size is symbolic.
    pub fn is_static(&self) -> bool {
        self.shape.iter().all(|size| size.constant().is_some())
    }

    /// The type of its value in StableHLO.
    pub fn ty(&self, ctx: &Context) -> Type {
        match self.dtype {
            Dtype::Token => token_type(ctx),
            dtype => ctx.tensor_type(&self.physical().sizes(), dtype.ty(ctx)),
        }
    }
}

impl Dtype {
    /// The type that is called so in a type (`f32`) or in a parameter (`float32`).
    pub fn named(name: &str) -> Option<Self> {
        let long = [("uint", "u"), ("int", "i"), ("bfloat", "bf"), ("float", "f"), ("complex", "c")];
        let short = long.iter().find_map(|(long, short)| Some(format!("{short}{}", name.strip_prefix(long)?)));
        let name = short.as_deref().unwrap_or(name);
        let width =
            |prefix| name.strip_prefix(prefix)?.parse().ok().filter(|width| [2, 4, 8, 16, 32, 64].contains(width));
        let float = || {
            FloatKind::from_name(
                &name.split_once('_').map_or(name.into(), |(size, format)| format!("{size}{}", format.to_uppercase())),
            )
        };
        match name {
            "bool" => Some(Self::Bool),
            "c64" => Some(Self::Complex(FloatKind::F32)),
            "c128" => Some(Self::Complex(FloatKind::F64)),
            "f0" | "void" => Some(Self::Float0),
            _ if name.starts_with("key<") => GENERATORS
                .iter()
                .find(|(tag, _)| name[4..].strip_suffix('>') == Some(tag))
                .map(|&(tag, _)| Self::Key(tag)),
            _ => width('i')
                .map(Self::Signed)
                .or(width('u').map(Self::Unsigned))
                .or_else(|| float().filter(|kind| kind.width() <= 64).map(Self::Float)),
        }
    }

    /// How many words a key of this type has, if it is one.
    pub fn words(self) -> Option<i64> {
        GENERATORS.iter().find(|&&(tag, _)| self == Self::Key(tag)).map(|&(_, words)| words)
    }

    /// Whether it is a signed or an unsigned integer.
    pub fn is_integer(self) -> bool {
        matches!(self, Self::Signed(_) | Self::Unsigned(_))
    }

    /// Whether it is a float or a complex number.
    pub fn is_inexact(self) -> bool {
        matches!(self, Self::Float(_) | Self::Complex(_))
    }

    /// The type of the numbers that store it.
    pub fn ty(self, ctx: &Context) -> Type {
        match self {
            Self::Bool | Self::Float0 | Self::Token => Type::I1,
            Self::Signed(width) => ctx.integer_type(width),
            Self::Unsigned(width) => ctx.ty(TypeKind::Integer { width, signedness: Signedness::Unsigned }),
            Self::Key(_) => Self::Unsigned(32).ty(ctx),
            Self::Float(kind) => ctx.ty(TypeKind::Float(kind)),
            Self::Complex(kind) => ctx.ty(TypeKind::Complex(Self::Float(kind).ty(ctx))),
        }
    }

    /// The bits of the real and the imaginary part of a number as Python prints it: `True`, `-inf`, `(1+2j)`.
    pub(super) fn literal(self, text: &str) -> Option<[u128; 2]> {
        let integer = |range: std::ops::Range<i128>| text.parse().ok().filter(|value| range.contains(value));
        let real = match self {
            Self::Bool => ["False", "True"].iter().position(|&name| name == text)? as u128,
            Self::Signed(width) => terrace_ir::truncate(integer(-1 << (width - 1)..1 << (width - 1))? as u128, width),
            Self::Unsigned(width) => integer(0..1 << width)? as u128,
            Self::Float(kind) => kind.encode(text.parse().ok()?),
            Self::Complex(kind) => {
                let both = text.trim_matches(['(', ')']);
                let Some(both) = both.strip_suffix('j') else { return Some([kind.encode(both.parse().ok()?), 0]) };
                let mut splits = both.rmatch_indices(['+', '-']).map(|(at, _)| both.split_at(at));
                let (real, imaginary) =
                    splits.find(|(real, _)| !real.is_empty() && !real.ends_with('e')).unwrap_or(("0", both));
                return Some([kind.encode(real.parse().ok()?), kind.encode(imaginary.parse().ok()?)]);
            }
            Self::Float0 => 0,
            Self::Key(_) | Self::Token => return None,
        };
        Some([real, 0])
    }
}

impl fmt::Display for Dtype {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Bool => f.write_str("bool"),
            Self::Signed(width) => write!(f, "i{width}"),
            Self::Unsigned(width) => write!(f, "u{width}"),
            Self::Float(kind) => f.write_str(&kind.name().replacen('E', "_e", 1).to_lowercase()),
            Self::Complex(kind) => write!(f, "c{}", 2 * kind.width()),
            Self::Key(tag) => write!(f, "key<{tag}>"),
            Self::Float0 => f.write_str("float0"),
            Self::Token => f.write_str("Tok"),
        }
    }
}

impl fmt::Display for Aval {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sizes: Vec<_> = self.shape.iter().map(Dimension::to_string).collect();
        if self.dtype == Dtype::Token { self.dtype.fmt(f) } else { write!(f, "{}[{}]", self.dtype, sizes.join(",")) }
    }
}

/// Types as a message lists them.
pub(super) fn listed(avals: &[Aval]) -> String {
    if avals.is_empty() { "nothing".into() } else { avals.iter().map(Aval::to_string).collect::<Vec<_>>().join(", ") }
}
