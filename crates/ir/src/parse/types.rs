//! Reads types.

use super::extended::Extended;
use super::{Parser, TokenKind};
use crate::declare::TypeConstraint;
use crate::declare::constraints::type_constraints;
use crate::{
    AttributeKind, Context, DYNAMIC, FloatKind, MAX_NESTING, Result, Signedness, SmallVec, Type, TypeKind, Types,
};

const MAX_INTEGER_WIDTH: u32 = (1 << 24) - 1;

type_constraints! {
    COMPLEX_PART = "an integer or a float", |ctx, ty| ty != Type::INDEX && ty.width(ctx).is_some();
    VECTOR_ELEMENT = "an integer, an index or a float", |ctx, ty| ty.width(ctx).is_some() || is_partly_known(ctx, ty);
    TENSOR_ELEMENT = "a number, a vector or a dialect's type", |ctx, ty| is_element(ctx, ty) || matches!(ty.kind(ctx), TypeKind::Dialect { .. } | TypeKind::Opaque { .. });
    MEMREF_ELEMENT = "a number, a vector or a memref", |ctx, ty| is_element(ctx, ty) || ty.is_memref(ctx) || is_partly_known(ctx, ty);
}

impl<'c> Parser<'_, 'c> {
    /// Whether a type comes next.
    pub fn at_type(&self) -> bool {
        let word = self.token_text();
        self.is("(")
            || self.token.kind == TokenKind::Bang
            || ["index", "none", "complex", "tuple", "vector", "tensor", "memref"].contains(&word)
            || FloatKind::from_name(word).is_some()
            || integer_name(word).is_some()
    }

    /// Reads a type.
    #[inline]
    pub fn ty(&mut self) -> Result<Type> {
        let common = match self.token_text() {
            "f32" => Type::F32,
            "f64" => Type::F64,
            "i1" => Type::I1,
            "i32" => Type::I32,
            "i64" => Type::I64,
            "index" => Type::INDEX,
            _ => return self.nested(Self::other_type),
        };
        self.resume_at(self.token.end);
        Ok(common)
    }

    /// Reads a type that must meet a constraint.
    pub fn type_of(&mut self, constraint: TypeConstraint) -> Result<Type> {
        let (location, ty) = (self.here(), self.ty()?);
        match (constraint.accepts)(self, ty) {
            true => Ok(ty),
            false => {
                Err(self
                    .error_at(location, format_args!("expected {}, found `{}`", constraint.summary, ty.display(self))))
            }
        }
    }

    /// Reads one or more types with commas between them.
    pub fn types(&mut self) -> Result<Types> {
        self.separated(Self::ty)
    }

    /// Reads `-> type` or `-> (types)`, if that comes next.
    pub fn arrow_types(&mut self) -> Result<Types> {
        if self.eat("->") { self.result_types() } else { Ok(Types::new()) }
    }

    /// Reads one type, or several in parentheses.
    pub fn result_types(&mut self) -> Result<Types> {
        if self.is("(") { self.list("(", ")", Self::ty) } else { Ok([self.ty()?].into_iter().collect()) }
    }

    /// Reads a function type, and returns its inputs and results.
    pub fn signature(&mut self) -> Result<(&'c [Type], &'c [Type])> {
        Ok(self.type_of(crate::declare::constraints::FUNCTION)?.as_function(self.ir.ctx).unwrap_or_default())
    }

    /// Reads sizes that are each followed by `x`, as in `4x?x`.
    pub fn dimensions(&mut self) -> Result<SmallVec<[i64; 4]>> {
        let mut shape = SmallVec::new();
        while self.token.kind == TokenKind::Integer || self.is("?") {
            self.check_rank(shape.len())?;
            shape.push(if self.eat("?") { DYNAMIC } else { self.size()? });
            self.times()?;
        }
        Ok(shape)
    }

    /// Reads one size of a shape. `0x4` is not hexadecimal here.
    pub fn size(&mut self) -> Result<i64> {
        if self.token_text().starts_with("0x") {
            self.resume_at(self.token.start + 1);
            return Ok(0);
        }
        if self.token.kind == TokenKind::Integer { self.integer() } else { Err(self.missing("a size")) }
    }

    /// Reads the `x` between two sizes, which the lexer takes for the start of a word.
    pub fn times(&mut self) -> Result {
        if !self.token_text().starts_with('x') {
            return Err(self.missing("`x`"));
        }
        self.resume_at(self.token.start + 1);
        Ok(())
    }

    /// Each dimension is a level of nesting, in the text of elements and in the loops over them.
    #[inline]
    fn check_rank(&self, rank: usize) -> Result {
        match rank < MAX_NESTING {
            true => Ok(()),
            false => Err(self.error(format_args!("a shape has at most {MAX_NESTING} dimensions"))),
        }
    }

    fn other_type(&mut self) -> Result<Type> {
        let (location, word) = (self.here(), self.token_text());
        let body: fn(&mut Self) -> Result<Type> = match word {
            "(" => {
                let inputs = self.list("(", ")", Self::ty)?;
                self.expect("->")?;
                let results = self.result_types()?;
                return Ok(self.ir.ty(TypeKind::Function { inputs, results }));
            }
            "memref" => Self::memref_body,
            "tensor" => Self::tensor_body,
            "vector" => Self::vector_body,
            "complex" => |p| p.type_of(COMPLEX_PART).map(|part| p.ir.ty(TypeKind::Complex(part))),
            "tuple" => {
                |p| if p.is(">") { Ok(Types::new()) } else { p.types() }.map(|types| p.ir.ty(TypeKind::Tuple(types)))
            }
            _ if self.token.kind == TokenKind::Bang => {
                return match self.extended(Context::type_syntax)? {
                    Extended::Alias(alias) => Ok(alias.as_type(self).expect("`!` names only types")),
                    Extended::Known(ty) => Ok(ty),
                    Extended::Opaque(dialect, text) => Ok(self.ir.ty(TypeKind::Opaque { dialect, text })),
                };
            }
            _ => return self.scalar_type(),
        };
        self.advance();
        let ty = self.between("<", ">", body)?;
        check_layout(self, ty)
            .and_then(|()| self.check_encoding(ty))
            .map_err(|message| self.error_at(location, message))?;
        Ok(ty)
    }

    fn scalar_type(&mut self) -> Result<Type> {
        let word = self.token_text();
        let kind = match (FloatKind::from_name(word), integer_name(word)) {
            (Some(kind), _) => TypeKind::Float(kind),
            (_, Some((signedness, digits))) => match digits.parse() {
                Ok(width @ ..=MAX_INTEGER_WIDTH) => TypeKind::Integer { width, signedness },
                _ => return Err(self.error(format_args!("an integer has at most {MAX_INTEGER_WIDTH} bits"))),
            },
            _ if word == "none" => TypeKind::None,
            _ => return Err(self.missing("a type")),
        };
        self.advance();
        Ok(self.ir.ty(kind))
    }

    fn vector_body(&mut self) -> Result<Type> {
        let (mut shape, mut scalable) = (SmallVec::new(), SmallVec::new());
        while self.token.kind == TokenKind::Integer || self.is("[") {
            self.check_rank(shape.len())?;
            let (location, is_scalable) = (self.here(), self.is("["));
            match if is_scalable { self.between("[", "]", Self::size)? } else { self.size()? } {
                0 => return Err(self.error_at(location, "a vector's sizes must be positive")),
                size => shape.push(size),
            }
            scalable.push(is_scalable);
            self.times()?;
        }
        let element = self.type_of(VECTOR_ELEMENT)?;
        Ok(self.ir.ty(TypeKind::Vector { shape, scalable, element }))
    }

    fn optional_shape(&mut self) -> Result<Option<SmallVec<[i64; 4]>>> {
        if self.eat("*") { self.times().map(|()| None) } else { self.dimensions().map(Some) }
    }

    fn tensor_body(&mut self) -> Result<Type> {
        let (shape, element) = (self.optional_shape()?, self.type_of(TENSOR_ELEMENT)?);
        let Some(shape) = shape else { return Ok(self.ir.ty(TypeKind::UnrankedTensor { element })) };
        let encoding = if self.eat(",") && !self.is(">") { Some(self.attribute()?) } else { None };
        Ok(self.ir.ty(TypeKind::Tensor { shape, element, encoding }))
    }

    fn memref_body(&mut self) -> Result<Type> {
        let (shape, element) = (self.optional_shape()?, self.type_of(MEMREF_ELEMENT)?);
        let (mut layout, mut space) = (None, None);
        while self.eat(",") {
            let (location, attribute) = (self.here(), self.attribute()?);
            match attribute.kind(self) {
                _ if space.is_some() => {
                    return Err(self.error_at(location, "nothing may follow a memref's memory space"));
                }
                AttributeKind::AffineMap(_) | AttributeKind::Strided { .. } if shape.is_some() => {
                    layout = Some(attribute)
                }
                AttributeKind::Integer { .. } | AttributeKind::String { .. } | AttributeKind::Dictionary(_) => {
                    space = Some(attribute)
                }
                AttributeKind::Dialect { .. } | AttributeKind::Opaque { .. } => space = Some(attribute),
                _ => return Err(self.error_at(location, "expected a ranked memref's layout, or a memory space")),
            }
        }
        let space = space.filter(|space| space.as_integer(self) != Some(0));
        Ok(match shape {
            // An identity map is left out of the type, unless its rank is wrong and has to be reported.
            Some(shape)
                if layout.and_then(|layout| layout.as_affine_map(self)).is_some_and(|map| map.dims != shape.len()) =>
            {
                self.ir.ty(TypeKind::MemRef { shape, element, layout, space })
            }
            Some(shape) => self.memref_type_with(&shape, element, layout, space),
            None => self.ir.ty(TypeKind::UnrankedMemRef { element, space }),
        })
    }

    fn check_encoding(&self, ty: Type) -> Result<(), String> {
        let Some(AttributeKind::Dialect { name, .. }) = ty.encoding(self).map(|encoding| encoding.kind(self)) else {
            return Ok(());
        };
        self.dialect_of(name).and_then(|dialect| dialect.verify_encoding).map_or(Ok(()), |check| check(self, ty))
    }
}

fn is_element(ctx: &Context, ty: Type) -> bool {
    ty.width(ctx).is_some() || matches!(ty.kind(ctx), TypeKind::Complex(_) | TypeKind::Vector { .. })
}

/// Nothing says where a type of a partly implemented dialect may stand, so it may stand anywhere.
fn is_partly_known(ctx: &Context, ty: Type) -> bool {
    matches!(ty.kind(ctx), TypeKind::Opaque { dialect, .. } if ctx.dialect(dialect.as_str(ctx)).is_some())
}

fn check_layout(ctx: &Context, ty: Type) -> Result<(), String> {
    let dimensions = match ty.layout(ctx).map(|layout| layout.kind(ctx)) {
        Some(AttributeKind::AffineMap(map)) => map.dims,
        Some(AttributeKind::Strided { strides, .. }) => strides.len(),
        _ => return Ok(()),
    };
    let rank = ty.rank(ctx);
    if dimensions == rank {
        Ok(())
    } else {
        Err(format!("this memref has rank {rank}, but its layout has rank {dimensions}"))
    }
}

fn integer_name(word: &str) -> Option<(Signedness, &str)> {
    let prefixes = [("i", Signedness::Signless), ("si", Signedness::Signed), ("ui", Signedness::Unsigned)];
    let (signedness, digits) =
        prefixes.iter().find_map(|&(prefix, signedness)| Some((signedness, word.strip_prefix(prefix)?)))?;
    (!digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())).then_some((signedness, digits))
}
