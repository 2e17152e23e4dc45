//! The builtin types, and the questions that can be asked of one.

use crate::affine::{AffineExpr, AffineMap};
use crate::handle::handle;
use crate::{Attribute, AttributeKind, Context, FloatKind, Identifier, SmallVec};

/// A size, stride or offset that is only known at run time, written `?`.
pub const DYNAMIC: i64 = i64::MIN;

handle! {
    /// A uniqued type: two are equal exactly when their handles are.
    Type
}

/// A short list of types.
pub type Types = SmallVec<[Type; 4]>;

/// How an integer type's bits are read.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Signedness {
    /// Each operation decides: `i32`.
    Signless,
    /// `si32`.
    Signed,
    /// `ui32`.
    Unsigned,
}

/// What a type is.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
#[expect(missing_docs, reason = "fields are described with their variants")]
pub enum TypeKind {
    /// `i32`, `si8`, `ui1`.
    Integer { width: u32, signedness: Signedness },
    /// `index`, which has 64 bits.
    Index,
    /// `f32`, `bf16`.
    Float(FloatKind),
    /// `none`.
    None,
    /// `complex<f32>`.
    Complex(Type),
    /// `tuple<i32, f32>`.
    Tuple(Types),
    /// `(i32) -> f32`.
    Function { inputs: Types, results: Types },
    /// `vector<2x[4]xf32>`; `scalable` has an entry for each dimension.
    Vector { shape: SmallVec<[i64; 4]>, scalable: SmallVec<[bool; 8]>, element: Type },
    /// `tensor<2x?xf32, #encoding>`.
    Tensor { shape: SmallVec<[i64; 4]>, element: Type, encoding: Option<Attribute> },
    /// `tensor<*xf32>`.
    UnrankedTensor { element: Type },
    /// `memref<2x?xf32, #layout, #space>`; the identity layout and the default space are `None`.
    MemRef { shape: SmallVec<[i64; 4]>, element: Type, layout: Option<Attribute>, space: Option<Attribute> },
    /// `memref<*xf32, #space>`.
    UnrankedMemRef { element: Type, space: Option<Attribute> },
    /// A type of a known dialect, by its dotted name.
    Dialect { name: &'static str, parameters: Box<[Attribute]> },
    /// A type of an unknown dialect, kept as text.
    Opaque { dialect: Identifier, text: Box<str> },
}

macro_rules! predefined {
    ($($index:literal $name:ident = $kind:expr;)*) => {
        impl Type {
            $(#[doc = concat!("The type `", stringify!($name), "`, in lower case, of every context.")]
            pub const $name: Type = Type::at($index);)*
            pub(crate) const PREDEFINED: [(Type, TypeKind); [$($index),*].len()] = [$((Type::$name, $kind)),*];
        }
    };
}

const fn signless(width: u32) -> TypeKind {
    TypeKind::Integer { width, signedness: Signedness::Signless }
}

predefined! {
    0 INDEX = TypeKind::Index;
    1 I1 = signless(1);
    2 I8 = signless(8);
    3 I16 = signless(16);
    4 I32 = signless(32);
    5 I64 = signless(64);
    6 F16 = TypeKind::Float(FloatKind::F16);
    7 BF16 = TypeKind::Float(FloatKind::BF16);
    8 F32 = TypeKind::Float(FloatKind::F32);
    9 F64 = TypeKind::Float(FloatKind::F64);
    10 NONE = TypeKind::None;
}

impl Context {
    /// The signless integer type of `width` bits.
    pub fn integer_type(&self, width: u32) -> Type {
        self.ty(signless(width))
    }

    /// `(inputs) -> results`.
    pub fn function_type(&self, inputs: &[Type], results: &[Type]) -> Type {
        self.ty(TypeKind::Function { inputs: inputs.into(), results: results.into() })
    }

    /// A vector type with no scalable dimension.
    pub fn vector_type(&self, shape: &[i64], element: Type) -> Type {
        self.ty(TypeKind::Vector { shape: shape.into(), scalable: shape.iter().map(|_| false).collect(), element })
    }

    /// A ranked tensor type with no encoding.
    pub fn tensor_type(&self, shape: &[i64], element: Type) -> Type {
        self.ty(TypeKind::Tensor { shape: shape.into(), element, encoding: None })
    }

    /// A row-major memref type in the default memory space.
    pub fn memref_type(&self, shape: &[i64], element: Type) -> Type {
        self.memref_type_with(shape, element, None, None)
    }

    /// A memref type. An identity map and memory space 0 mean the same as leaving them out.
    pub fn memref_type_with(
        &self,
        shape: &[i64],
        element: Type,
        layout: Option<Attribute>,
        space: Option<Attribute>,
    ) -> Type {
        let layout = layout.filter(|layout| !layout.as_affine_map(self).is_some_and(AffineMap::is_identity));
        let space = space.filter(|space| space.as_integer(self) != Some(0));
        self.ty(TypeKind::MemRef { shape: shape.into(), element, layout, space })
    }
}

impl Type {
    /// What this type is.
    #[inline]
    pub fn kind(self, ctx: &Context) -> &TypeKind {
        ctx.type_kind(self)
    }

    /// Whether this is an integer type of any signedness. `index` is not one.
    pub fn is_integer(self, ctx: &Context) -> bool {
        matches!(self.kind(ctx), TypeKind::Integer { .. })
    }

    /// Whether this is an integer type such as `i32`.
    #[inline]
    pub fn is_signless_integer(self, ctx: &Context) -> bool {
        self.signedness(ctx) == Some(Signedness::Signless)
    }

    /// The signedness of an integer type.
    #[inline]
    pub fn signedness(self, ctx: &Context) -> Option<Signedness> {
        if let TypeKind::Integer { signedness, .. } = *self.kind(ctx) { Some(signedness) } else { None }
    }

    /// The format of a float type.
    #[inline]
    pub fn float_kind(self, ctx: &Context) -> Option<FloatKind> {
        if let TypeKind::Float(kind) = *self.kind(ctx) { Some(kind) } else { None }
    }

    /// Whether this is a float type.
    #[inline]
    pub fn is_float(self, ctx: &Context) -> bool {
        self.float_kind(ctx).is_some()
    }

    /// The number of bits in an integer, index or float.
    #[inline]
    pub fn width(self, ctx: &Context) -> Option<u32> {
        match *self.kind(ctx) {
            TypeKind::Integer { width, .. } => Some(width),
            TypeKind::Index => Some(64),
            TypeKind::Float(kind) => Some(kind.width()),
            _ => None,
        }
    }

    /// The type of each part of a complex type.
    pub fn complex_part(self, ctx: &Context) -> Option<Type> {
        if let TypeKind::Complex(part) = *self.kind(ctx) { Some(part) } else { None }
    }

    /// The inputs and results of a function type.
    pub fn as_function(self, ctx: &Context) -> Option<(&[Type], &[Type])> {
        if let TypeKind::Function { inputs, results } = self.kind(ctx) { Some((inputs, results)) } else { None }
    }

    /// The parameters of the dialect type called `name`, if this is one.
    pub fn parameters<'c>(self, ctx: &'c Context, name: &str) -> Option<&'c [Attribute]> {
        match self.kind(ctx) {
            TypeKind::Dialect { name: own, parameters } if *own == name => Some(parameters),
            _ => None,
        }
    }

    /// Whether this is a vector type.
    #[inline]
    pub fn is_vector(self, ctx: &Context) -> bool {
        matches!(self.kind(ctx), TypeKind::Vector { .. })
    }

    /// Whether this is a tensor type, ranked or not.
    pub fn is_tensor(self, ctx: &Context) -> bool {
        matches!(self.kind(ctx), TypeKind::Tensor { .. } | TypeKind::UnrankedTensor { .. })
    }

    /// Whether this is a memref type, ranked or not.
    pub fn is_memref(self, ctx: &Context) -> bool {
        matches!(self.kind(ctx), TypeKind::MemRef { .. } | TypeKind::UnrankedMemRef { .. })
    }

    /// Whether this is a vector, tensor or memref type.
    pub fn is_shaped(self, ctx: &Context) -> bool {
        self.element(ctx) != self
    }

    /// The element type of a vector, tensor or memref; any other type is its own.
    #[inline]
    pub fn element(self, ctx: &Context) -> Type {
        match *self.kind(ctx) {
            TypeKind::Vector { element, .. }
            | TypeKind::Tensor { element, .. }
            | TypeKind::UnrankedTensor { element }
            | TypeKind::MemRef { element, .. }
            | TypeKind::UnrankedMemRef { element, .. } => element,
            _ => self,
        }
    }

    /// The sizes of a ranked vector, tensor or memref.
    #[inline]
    pub fn ranked_shape(self, ctx: &Context) -> Option<&[i64]> {
        match self.kind(ctx) {
            TypeKind::Vector { shape, .. } | TypeKind::Tensor { shape, .. } | TypeKind::MemRef { shape, .. } => {
                Some(shape)
            }
            _ => None,
        }
    }

    /// The sizes, which are none for a type that is not ranked.
    #[inline]
    pub fn shape(self, ctx: &Context) -> &[i64] {
        self.ranked_shape(ctx).unwrap_or_default()
    }

    /// The number of dimensions, which is 0 for a type that is not ranked.
    pub fn rank(self, ctx: &Context) -> usize {
        self.shape(ctx).len()
    }

    /// Whether this is a tensor or memref of unknown rank.
    pub fn is_unranked(self, ctx: &Context) -> bool {
        matches!(self.kind(ctx), TypeKind::UnrankedTensor { .. } | TypeKind::UnrankedMemRef { .. })
    }

    /// Whether this type is ranked and every size is known.
    pub fn has_static_shape(self, ctx: &Context) -> bool {
        self.ranked_shape(ctx).is_some_and(|shape| !shape.contains(&DYNAMIC))
    }

    /// How many sizes are `?`.
    pub fn dynamic_size_count(self, ctx: &Context) -> usize {
        self.shape(ctx).iter().filter(|&&size| size == DYNAMIC).count()
    }

    /// The product of the sizes, if they are all known and it fits.
    pub fn element_count(self, ctx: &Context) -> Option<i64> {
        let shape = self.ranked_shape(ctx).filter(|shape| !shape.contains(&DYNAMIC))?;
        shape.iter().try_fold(1_i64, |count, &size| count.checked_mul(size))
    }

    /// Which dimensions of a vector are scalable.
    pub fn scalable_dimensions(self, ctx: &Context) -> &[bool] {
        if let TypeKind::Vector { scalable, .. } = self.kind(ctx) { scalable } else { &[] }
    }

    /// Whether this is a vector with a scalable dimension.
    pub fn is_scalable(self, ctx: &Context) -> bool {
        self.scalable_dimensions(ctx).contains(&true)
    }

    /// A tensor's encoding.
    pub fn encoding(self, ctx: &Context) -> Option<Attribute> {
        if let TypeKind::Tensor { encoding, .. } = *self.kind(ctx) { encoding } else { None }
    }

    /// A memref's layout, unless it is the identity.
    pub fn layout(self, ctx: &Context) -> Option<Attribute> {
        if let TypeKind::MemRef { layout, .. } = *self.kind(ctx) { layout } else { None }
    }

    /// A memref's memory space, unless it is the default.
    pub fn memory_space(self, ctx: &Context) -> Option<Attribute> {
        match *self.kind(ctx) {
            TypeKind::MemRef { space, .. } | TypeKind::UnrankedMemRef { space, .. } => space,
            _ => None,
        }
    }

    /// The same container with other elements; for a scalar type, `new` itself.
    pub fn with_element(self, ctx: &Context, new: Type) -> Type {
        if !self.is_shaped(ctx) {
            return new;
        }
        let mut kind = self.kind(ctx).clone();
        if let TypeKind::Vector { element, .. }
        | TypeKind::Tensor { element, .. }
        | TypeKind::UnrankedTensor { element }
        | TypeKind::MemRef { element, .. }
        | TypeKind::UnrankedMemRef { element, .. } = &mut kind
        {
            *element = new;
        }
        ctx.ty(kind)
    }

    /// Whether the two shapes could be equal at run time. Two scalars are compatible.
    pub fn has_compatible_shape(self, ctx: &Context, other: Type) -> bool {
        match (self.ranked_shape(ctx), other.ranked_shape(ctx)) {
            (Some(ours), Some(theirs)) => {
                ours.len() == theirs.len()
                    && ours.iter().zip(theirs).all(|(&a, &b)| a == b || a == DYNAMIC || b == DYNAMIC)
            }
            _ => self.is_shaped(ctx) == other.is_shaped(ctx),
        }
    }

    /// A ranked memref's layout as a map. Each `?` in a strided layout is a symbol, the offset first.
    pub fn layout_map(self, ctx: &Context) -> Option<AffineMap> {
        let TypeKind::MemRef { shape, layout, .. } = self.kind(ctx) else { return None };
        let Some(layout) = layout else { return Some(AffineMap::identity(shape.len())) };
        let AttributeKind::Strided { strides, offset } = layout.kind(ctx) else {
            return layout.as_affine_map(ctx).cloned();
        };
        let mut symbols = 0;
        let mut term = |value: i64| {
            symbols += u32::from(value == DYNAMIC);
            if value == DYNAMIC { AffineExpr::Symbol(symbols - 1) } else { value.into() }
        };
        let start = term(*offset);
        let sum = strides.iter().zip(0..).fold(start, |sum, (&stride, dim)| sum + AffineExpr::Dim(dim) * term(stride));
        Some(AffineMap::new(shape.len(), symbols as usize, [sum]))
    }

    /// A ranked memref's strides and offset, in elements, if its layout has that form.
    pub fn strides_and_offset(self, ctx: &Context) -> Option<(SmallVec<[i64; 4]>, i64)> {
        let TypeKind::MemRef { shape, layout, .. } = self.kind(ctx) else { return None };
        match layout.map(|layout| layout.kind(ctx)) {
            None => Some((row_major_strides(shape), 0)),
            Some(AttributeKind::Strided { strides, offset }) => Some((strides.clone(), *offset)),
            Some(AttributeKind::AffineMap(AffineMap { results, .. })) if results.len() == 1 => {
                let (mut strides, mut offset) = (SmallVec::from_elem(0, shape.len()), 0);
                add_strides(&results[0], 1, &mut strides, &mut offset)?;
                Some((strides, offset))
            }
            Some(_) => None,
        }
    }

    /// The text of this type, for a message.
    pub fn display(self, ctx: &Context) -> String {
        crate::print::standalone(ctx, |p| p.ty(self))
    }
}

fn row_major_strides(shape: &[i64]) -> SmallVec<[i64; 4]> {
    let mut strides = SmallVec::from_elem(1, shape.len());
    for dimension in (1..shape.len()).rev() {
        let size = if shape[dimension] == 0 { DYNAMIC } else { shape[dimension] };
        strides[dimension - 1] = combine(strides[dimension], size, i64::checked_mul);
    }
    strides
}

fn combine(a: i64, b: i64, operator: fn(i64, i64) -> Option<i64>) -> i64 {
    if a == DYNAMIC || b == DYNAMIC { DYNAMIC } else { operator(a, b).unwrap_or(DYNAMIC) }
}

/// Adds `factor * expr` to a layout's strides and offset.
fn add_strides(expr: &AffineExpr, factor: i64, strides: &mut [i64], offset: &mut i64) -> Option<()> {
    use crate::affine::Operator::{Add, Mul};
    let value = |expr: &AffineExpr| combine(factor, expr.as_constant().unwrap_or(DYNAMIC), i64::checked_mul);
    match (expr, expr.as_binary()) {
        (&AffineExpr::Dim(position), _) => {
            let stride = strides.get_mut(position as usize)?;
            *stride = combine(*stride, factor, i64::checked_add);
        }
        (_, None) => *offset = combine(*offset, value(expr), i64::checked_add),
        (_, Some((Add, lhs, rhs))) => {
            add_strides(lhs, factor, strides, offset)?;
            add_strides(rhs, factor, strides, offset)?;
        }
        (_, Some((Mul, lhs, rhs))) => add_strides(lhs, value(rhs), strides, offset)?,
        _ => return None,
    }
    Some(())
}
