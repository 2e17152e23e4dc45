//! Reads numbers, and the dense and sparse attributes that are made of them.

use num_bigint::{BigInt, Sign};

use super::lexer::{hex_bytes, unescape};
use super::{Parser, TokenKind, magnitude};
use crate::declare::constraints::SHAPED;
use crate::{Attribute, AttributeKind, Error, Location, Number, Result, Signedness, Type, truncate};

/// A number, boolean or string whose type is not known yet.
#[derive(Clone, Copy)]
pub(super) struct Literal<'a> {
    pub kind: TokenKind,
    is_negative: bool,
    text: &'a str,
    location: Location,
}

/// The literals of a nested list, and its shape, which is `None` for a single element.
#[derive(Default)]
struct Nest<'a> {
    literals: Vec<Literal<'a>>,
    shape: Option<Vec<i64>>,
}

impl<'a> Parser<'a, '_> {
    /// Reads a number of the given type, and returns its bits.
    pub fn number(&mut self, ty: Type) -> Result<u128> {
        self.literal().and_then(|literal| self.bits(literal, ty))
    }

    #[inline]
    pub(super) fn literal(&mut self) -> Result<Literal<'a>> {
        let (is_negative, kind, location) = (self.eat("-"), self.token.kind, self.here());
        let is_other = kind == TokenKind::String || self.is("true") || self.is("false");
        if !matches!(kind, TokenKind::Integer | TokenKind::Float) && (is_negative || !is_other) {
            return Err(self.missing("a number"));
        }
        Ok(Literal { kind, is_negative, text: self.advance(), location })
    }

    /// The bits of a literal of a type that has at most 128.
    pub(super) fn bits(&self, literal: Literal, ty: Type) -> Result<u128> {
        let Literal { kind, is_negative, text, location } = literal;
        let width = ty.width(self).unwrap_or(0);
        match (kind, ty.float_kind(self)) {
            (TokenKind::Float, Some(format)) => {
                let value: f64 = text.parse().expect("the lexer checks floats");
                Ok(format.encode(if is_negative { -value } else { value }))
            }
            (TokenKind::Integer, Some(_)) if text.starts_with("0x") && !is_negative => {
                magnitude(text).filter(|&bits| truncate(bits, width) == bits).ok_or_else(|| self.misfit(literal, ty))
            }
            (TokenKind::Integer, Some(_)) => {
                let hint = (!text.starts_with("0x")).then(|| format!("write `{text}.0`"));
                Err(self
                    .error_at(location, format_args!("`{}` needs a float here, not an integer", ty.display(self)))
                    .hint(hint))
            }
            (TokenKind::Word, _) if width == 1 => Ok((text == "true").into()),
            (TokenKind::Integer, None) if ty.width(self).is_some() => {
                let fits = |&value: &u128| {
                    let needed = 128 - if is_negative { value.saturating_sub(1) } else { value }.leading_zeros();
                    value == 0 || self.fits(needed.into(), is_negative, ty)
                };
                let value = magnitude(text).filter(fits).ok_or_else(|| self.misfit(literal, ty))?;
                Ok(truncate(if is_negative { value.wrapping_neg() } else { value }, width))
            }
            _ => Err(self.misfit(literal, ty)),
        }
    }

    /// The bits of a literal of any integer type, as an unsigned number.
    pub(super) fn wide_bits(&self, literal: Literal, ty: Type) -> Result<BigInt> {
        let (digits, radix) = literal.text.strip_prefix("0x").map_or((literal.text, 10), |digits| (digits, 16));
        let value = BigInt::parse_bytes(digits.as_bytes(), radix).ok_or_else(|| self.misfit(literal, ty))?;
        let is_negative = literal.is_negative && value.sign() != Sign::NoSign;
        if !self.fits((&value - u8::from(is_negative)).bits(), is_negative, ty) {
            return Err(self.misfit(literal, ty));
        }
        Ok(if is_negative { (BigInt::from(1) << ty.width(self).unwrap_or(0)) - value } else { value })
    }

    /// Reads `dense<…>`, `sparse<…>` or `dense_resource<…>`, and then the type unless it is given.
    pub(super) fn elements(&mut self, ty: Option<Type>) -> Result<Attribute> {
        let (location, keyword) = (self.here(), self.advance());
        self.expect("<")?;
        let key = if keyword == "dense_resource" { Some(self.name()?) } else { None };
        let first = if key.is_some() || self.is(">") { Nest::default() } else { self.nest()? };
        let second = if keyword == "sparse" && !self.is(">") {
            self.expect(",").and_then(|()| self.nest())?
        } else {
            Nest::default()
        };
        self.expect(">")?;
        let ty = match ty {
            Some(ty) => ty,
            None => self.expect(":").and_then(|()| self.ty())?,
        };
        match key {
            _ if !ty.is_shaped(self) => {
                Err(self
                    .error_at(location, format_args!("elements need {}, not `{}`", SHAPED.summary, ty.display(self))))
            }
            Some(key) => Ok(self.ir.attribute(AttributeKind::DenseResource { ty, key })),
            _ if ty.element_count(self).is_none() => {
                Err(self.error_at(location, "elements need a static shape, of fewer than 2^63"))
            }
            _ if keyword == "dense" => self.dense(&first, ty, location),
            _ => self.sparse(&first, &second, ty, location),
        }
    }

    /// Whether an integer whose magnitude needs this many bits, not counting a sign, fits in `ty`.
    fn fits(&self, needed: u64, is_negative: bool, ty: Type) -> bool {
        let width = ty.width(self).unwrap_or(0).into();
        match (ty.signedness(self), is_negative) {
            (Some(Signedness::Unsigned), true) => false,
            (Some(Signedness::Unsigned | Signedness::Signless), false) => needed <= width,
            _ => needed < width,
        }
    }

    #[cold]
    fn misfit(&self, literal: Literal, ty: Type) -> Error {
        let (sign, text) =
            (if literal.is_negative { "-" } else { "" }, &literal.text[..literal.text.floor_char_boundary(40)]);
        self.error_at(literal.location, format_args!("`{sign}{text}` is not a value of type `{}`", ty.display(self)))
    }

    fn nest(&mut self) -> Result<Nest<'a>> {
        let (mut literals, is_list) = (Vec::new(), self.is("["));
        let shape = self.nest_level(&mut literals)?;
        Ok(Nest { literals, shape: is_list.then_some(shape) })
    }

    fn nest_level(&mut self, literals: &mut Vec<Literal<'a>>) -> Result<Vec<i64>> {
        if self.is("(") {
            literals.extend(self.between("(", ")", |p| Ok([p.literal()?, p.expect(",").and_then(|()| p.literal())?]))?);
            return Ok(Vec::new());
        }
        if !self.is("[") {
            literals.push(self.literal()?);
            return Ok(Vec::new());
        }
        let mut inner = None;
        let row = |p: &mut Self| {
            let shape = p.nest_level(literals)?;
            match *inner.get_or_insert_with(|| shape.clone()) == shape {
                true => Ok(()),
                false => Err(p.error("the rows of this list differ in shape")),
            }
        };
        let count = self.nested(|p| p.list("[", "]", row))?.len();
        Ok([count as i64].into_iter().chain(inner.unwrap_or_default()).collect())
    }

    fn dense(&self, nest: &Nest, ty: Type, location: Location) -> Result<Attribute> {
        let wrong =
            |what: &str| self.error_at(location, format_args!("{what} does not match the type `{}`", ty.display(self)));
        if let Some(shape) = nest.shape.as_ref().filter(|&shape| shape != ty.shape(self)) {
            return Err(wrong(&format!("the shape of this list, {shape:?},")));
        }
        let count = ty.element_count(self).unwrap_or(0) as usize;
        let written = if nest.shape.is_some() || nest.literals.is_empty() { count } else { 1 };
        let Some(number) = Number::of(self, ty.element(self)) else {
            if nest.literals.len() != written || nest.literals.iter().any(|literal| literal.kind != TokenKind::String) {
                return Err(wrong("a list that is not all strings"));
            }
            let distinct =
                if nest.literals.iter().all(|literal| literal.text == nest.literals[0].text) { 1 } else { count };
            let values = nest.literals.iter().take(distinct).map(|literal| unescape(literal.text).into()).collect();
            return Ok(self.ir.attribute(AttributeKind::DenseStrings { ty, values }));
        };
        let mut bytes = Vec::new();
        match &nest.literals[..] {
            [hex] if hex.kind == TokenKind::String && nest.shape.is_none() => {
                bytes = hex_bytes(hex.text)
                    .ok_or_else(|| self.error_at(hex.location, "expected hexadecimal bytes after `0x`"))?;
                // Booleans are packed eight to a byte, unless one full or empty byte stands for all.
                if number.width * number.parts as u32 == 1 && !matches!(bytes[..], [0 | 0xFF]) {
                    if bytes.len() != count.div_ceil(8) {
                        return Err(wrong("the number of bytes"));
                    }
                    bytes = (0..count).map(|index| bytes[index / 8] >> (index % 8) & 1).collect();
                }
                if ![1, count].iter().any(|count| count.checked_mul(number.size() * number.parts) == Some(bytes.len()))
                {
                    return Err(wrong("the number of bytes"));
                }
                let unused = number.size() as u32 * 8 - number.width;
                bytes
                    .chunks_mut(number.size())
                    .filter_map(<[u8]>::last_mut)
                    .for_each(|top| *top &= (0xFF_u32 >> unused) as u8);
            }
            literals if Some(literals.len()) != written.checked_mul(number.parts) => {
                return Err(wrong("the number of elements"));
            }
            literals if number.width > 128 && literals.len().saturating_mul(number.size()) > self.allowance => {
                return Err(self.error_at(location, "these elements take far more bytes than the file has"));
            }
            literals => {
                for &literal in literals {
                    let end = bytes.len() + number.size();
                    match number.width {
                        ..=128 => bytes.extend(self.bits(literal, number.ty)?.to_le_bytes()),
                        _ => bytes.extend(self.wide_bits(literal, number.ty)?.to_bytes_le().1),
                    }
                    bytes.resize(end, 0);
                }
            }
        }
        Ok(self.dense_attribute_from_bytes(ty, bytes))
    }

    fn sparse(&self, indices: &Nest, values: &Nest, ty: Type, location: Location) -> Result<Attribute> {
        let shape = ty.shape(self);
        let index_shape = indices.shape.clone().unwrap_or(vec![indices.literals.len() as i64, shape.len() as i64]);
        let value_shape = values.shape.clone().unwrap_or(vec![index_shape[0]]);
        let indices = self.dense(indices, self.tensor_type(&index_shape, Type::I64), location)?;
        let values = self.dense(values, self.tensor_type(&value_shape, ty.element(self)), location)?;
        let is_flat = index_shape == value_shape && shape.len() == 1;
        if value_shape.len() != 1 || !is_flat && index_shape != [value_shape[0], shape.len() as i64] {
            return Err(self.error_at(location, "`sparse` needs a flat list of values, and a full index for each"));
        }
        let coordinates = indices.as_dense(self).into_iter().flat_map(|dense| dense.iter(self));
        if coordinates.zip(shape.iter().cycle()).any(|(coordinate, &size)| coordinate >= size as u128) {
            return Err(self.error_at(location, format_args!("an index lies outside `{}`", ty.display(self))));
        }
        Ok(self.ir.attribute(AttributeKind::Sparse { ty, indices, values }))
    }
}
