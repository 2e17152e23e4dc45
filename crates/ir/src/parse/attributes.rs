//! Reads attributes.

use super::elements::Literal;
use super::extended::Extended;
use super::lexer::unescape;
use super::{Parser, TokenKind};
use crate::{
    Attribute, AttributeKind, Context, DYNAMIC, HashSet, Identifier, IntoAttribute, NamedAttribute, Result, SmallVec,
    Type,
};

impl Parser<'_, '_> {
    /// Reads an attribute.
    pub fn attribute(&mut self) -> Result<Attribute> {
        self.nested(|p| p.any_attribute(None))
    }

    /// Reads an attribute whose type is known, and so is not written after it.
    pub fn attribute_of(&mut self, ty: Type) -> Result<Attribute> {
        self.nested(|p| p.any_attribute(Some(ty)))
    }

    /// Whether an attribute other than a type comes next.
    pub fn at_attribute(&self) -> bool {
        use TokenKind::{Float, Hash, Integer, String, Symbol};
        let openers = [
            "-",
            "[",
            "{",
            "true",
            "false",
            "unit",
            "dense",
            "dense_resource",
            "sparse",
            "array",
            "affine_map",
            "affine_set",
            "loc",
        ];
        matches!(self.token.kind, Float | Hash | Integer | String | Symbol) || openers.contains(&self.token_text())
    }

    /// Reads `{name = value, flag}`.
    pub fn dictionary(&mut self) -> Result<Vec<NamedAttribute>> {
        let mut seen = HashSet::default();
        let entry = |p: &mut Self| {
            let (location, name) = (p.here(), p.name()?);
            match name.as_str(p) {
                "" => Err(p.error_at(location, "an attribute's name cannot be empty")),
                text if !seen.insert(name) => Err(p.error_at(location, format_args!("`{text}` is given twice"))),
                _ => Ok(NamedAttribute { name, value: if p.eat("=") { p.attribute()? } else { Attribute::UNIT } }),
            }
        };
        Ok(self.list("{", "}", entry)?.into_vec())
    }

    /// Reads an integer or `?`, which gives [`DYNAMIC`].
    pub fn integer_or_dynamic(&mut self) -> Result<i64> {
        let location = self.here();
        match if self.eat("?") { None } else { Some(self.integer()?) } {
            Some(DYNAMIC) => Err(self.error_at(location, "this number is reserved for `?`")),
            number => Ok(number.unwrap_or(DYNAMIC)),
        }
    }

    /// Reads a word or a string.
    pub(super) fn name(&mut self) -> Result<Identifier> {
        match self.token.kind {
            TokenKind::Word => Ok(self.ir.ctx.identifier(self.advance())),
            TokenKind::String => Ok(self.ir.ctx.identifier(&self.string()?)),
            _ => Err(self.missing("a name")),
        }
    }

    /// The type that was given, or else the one after a `:`, or else `default`.
    fn type_or(&mut self, given: Option<Type>, default: Type) -> Result<Type> {
        match given {
            None if self.eat(":") => self.ty(),
            _ => Ok(given.unwrap_or(default)),
        }
    }

    fn any_attribute(&mut self, ty: Option<Type>) -> Result<Attribute> {
        let ctx = self.ir.ctx;
        let kind = match (self.token.kind, self.token_text()) {
            (TokenKind::Integer | TokenKind::Float, _) | (_, "-") => {
                let literal = self.literal()?;
                let ty = self.type_or(ty, if literal.kind == TokenKind::Float { Type::F64 } else { Type::I64 })?;
                return self.number_attribute(literal, ty);
            }
            (TokenKind::String, _) => {
                AttributeKind::String { bytes: unescape(self.advance()).into(), ty: self.type_or(ty, Type::NONE)? }
            }
            (TokenKind::Symbol, _) => self.symbol_reference()?,
            (TokenKind::Hash, _) => match self.extended(Context::attribute_syntax)? {
                Extended::Alias(attribute) | Extended::Known(attribute) => return Ok(attribute),
                Extended::Opaque(dialect, text) => {
                    AttributeKind::Opaque { dialect, text, ty: self.type_or(None, Type::NONE)? }
                }
            },
            (_, "true" | "false") => return Ok((self.advance() == "true").into_attribute(ctx)),
            (_, "[") => AttributeKind::Array(self.list("[", "]", Self::attribute)?.into_boxed_slice()),
            (_, "{") => return Ok(ctx.dictionary_attribute(self.dictionary()?)),
            (_, "dense" | "sparse" | "dense_resource") => return self.elements(ty),
            (_, "distinct") => return self.distinct(),
            _ if self.eat("unit") => AttributeKind::Unit,
            _ if self.eat("affine_map") => AttributeKind::AffineMap(self.between("<", ">", Self::affine_map)?),
            _ if self.eat("affine_set") => AttributeKind::IntegerSet(self.between("<", ">", Self::integer_set)?),
            _ if self.eat("strided") => self.between("<", ">", Self::strided)?,
            _ if self.eat("array") => self.between("<", ">", Self::dense_array)?,
            _ if self.eat("loc") => AttributeKind::Location(self.between("(", ")", Self::location)?.kind(ctx)),
            _ if self.at_type() => AttributeKind::Type(self.ty()?),
            _ => return Err(self.missing("an attribute")),
        };
        Ok(ctx.attribute(kind))
    }

    fn number_attribute(&self, literal: Literal, ty: Type) -> Result<Attribute> {
        match ty.width(self) {
            Some(129..) => {
                Ok(self.ir.attribute(AttributeKind::WideInteger { ty, value: self.wide_bits(literal, ty)? }))
            }
            _ => Ok(self.scalar_attribute(ty, self.bits(literal, ty)?)),
        }
    }

    fn symbol_reference(&mut self) -> Result<AttributeKind> {
        let mut path = SmallVec::new();
        loop {
            path.push(self.ir.ctx.identifier(&self.symbol_name()?));
            if !self.source.text[self.token.start..].starts_with("::") {
                return Ok(AttributeKind::SymbolRef(path));
            }
            self.resume_at(self.token.start + 2);
        }
    }

    fn strided(&mut self) -> Result<AttributeKind> {
        let strides = self.list("[", "]", Self::integer_or_dynamic)?;
        let offset = if self.eat(",") {
            self.expect_all(&["offset", ":"]).and_then(|()| self.integer_or_dynamic())?
        } else {
            0
        };
        Ok(AttributeKind::Strided { strides, offset })
    }

    fn dense_array(&mut self) -> Result<AttributeKind> {
        let (location, element) = (self.here(), self.ty()?);
        let width = element
            .width(self)
            .filter(|&width| element != Type::INDEX && (width == 1 || width % 8 == 0 && width <= 128));
        let width = width.ok_or_else(|| {
            self.error_at(location, "an `array` holds `i1`, or integers or floats of up to 16 whole bytes")
        })?;
        let values = match self.eat(":") {
            true if width > 64 => {
                let numbers = self.separated(|p| p.number(element))?;
                numbers.iter().flat_map(|&bits| [bits as i64, (bits >> 64) as i64]).collect()
            }
            true => self.separated(|p| p.dense_array_element(element))?,
            false => SmallVec::new(),
        };
        Ok(AttributeKind::DenseArray { element, values: values.into_boxed_slice() })
    }

    pub(crate) fn dense_array_element(&mut self, ty: Type) -> Result<i64> {
        let width = ty.width(self).unwrap_or(64);
        if width == 1 && !self.is("true") && !self.is("false") {
            return Err(self.unexpected("`true` or `false`"));
        }
        let bits = self.number(ty)?;
        Ok(if width == 1 { bits as i64 } else { crate::sign_extend(bits, width) as i64 })
    }

    fn distinct(&mut self) -> Result<Attribute> {
        let location = self.here();
        self.advance();
        let id =
            self.between("[", "]", |p| if p.is("-") { Err(p.unexpected("a number from 0 up")) } else { p.integer() })?;
        let referenced = self.between("<", ">", |p| if p.is(">") { Ok(Attribute::UNIT) } else { p.attribute() })?;
        let attribute = *self.distinct.entry(id).or_insert_with(|| self.ir.distinct_attribute(referenced));
        match attribute.kind(self) {
            AttributeKind::Distinct { referenced: first, .. } if *first != referenced => {
                Err(self
                    .error_at(location, format_args!("`distinct[{id}]` refers to `{}` earlier", first.display(self))))
            }
            _ => Ok(attribute),
        }
    }
}
