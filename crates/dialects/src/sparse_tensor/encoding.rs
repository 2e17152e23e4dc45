//! The encoding as plain data, and its rules.
//!
//! A tensor is indexed by its *dimensions*, and stored as a tree of *levels*. A map leads from the
//! first to the second: a permutation, or one that also splits dimensions into blocks.

use terrace_ir::affine::Operator;
use terrace_ir::prelude::*;

use super::{LevelFormat, LevelType};

pub(super) const ENCODING: &str = "sparse_tensor.encoding";
pub(super) const SLICE: &str = "sparse_tensor.slice";

/// `#sparse_tensor.encoding<{…}>`.
#[derive(Clone, PartialEq, Eq, Debug, Default)]
pub struct Encoding {
    /// The coordinate in each level, from those in the dimensions.
    pub dim_to_level: AffineMap,
    /// How each level is stored.
    pub levels: Vec<LevelType>,
    /// The bits in a stored position, or 0 for those of `index`.
    pub position_width: i64,
    /// The bits in a stored coordinate, or 0 for those of `index`.
    pub coordinate_width: i64,
    /// The value of every stored element, if they all have one.
    pub explicit_value: Option<Attribute>,
    /// The value of every element that is not stored, which must be zero.
    pub implicit_value: Option<Attribute>,
    /// For a view of part of another tensor, the part of each dimension; else nothing.
    pub slices: Vec<Slice>,
}

/// `#sparse_tensor<slice(offset, size, stride)>`. Each may be [`DYNAMIC`].
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Slice {
    /// The first coordinate.
    pub offset: i64,
    /// How many there are.
    pub size: i64,
    /// The distance between two.
    pub stride: i64,
}

impl Slice {
    /// All of a dimension.
    pub const WHOLE: Self = Self { offset: 0, size: DYNAMIC, stride: 1 };

    /// What `attribute` is, if it is a slice.
    pub fn of(ctx: &Context, attribute: Attribute) -> Option<Self> {
        let &[offset, size, stride] = attribute.parameters(ctx, SLICE)?.first()?.as_dense_array(ctx, Type::I64)? else {
            return None;
        };
        Some(Self { offset, size, stride })
    }

    /// The attribute.
    ///
    /// # Errors
    /// The rule that it breaks.
    pub fn to_attribute(self, ctx: &Context) -> Result<Attribute, String> {
        let numbers = [self.offset, self.size, self.stride];
        if numbers.iter().zip([0, 1, 1]).any(|(&number, least)| number != DYNAMIC && number < least) {
            return Err("a slice's offset cannot be negative, and its size and stride must be positive".into());
        }
        Ok(ctx.dialect_attribute(SLICE, &[numbers.into_attribute(ctx)]))
    }
}

impl Encoding {
    /// What `attribute` is, if it is a sparse encoding.
    pub fn of(ctx: &Context, attribute: Attribute) -> Option<Self> {
        Self::from_parameters(ctx, attribute.parameters(ctx, ENCODING)?)
    }

    /// The encoding of a sparse tensor type.
    pub fn of_tensor(ctx: &Context, ty: Type) -> Option<Self> {
        Self::of(ctx, ty.encoding(ctx)?)
    }

    /// The attribute.
    ///
    /// # Errors
    /// The first rule that it breaks.
    pub fn to_attribute(&self, ctx: &Context) -> Result<Attribute, String> {
        self.check(ctx)?;
        let levels: Vec<_> = self.levels.iter().map(|level| level.code()).collect();
        let slices: Vec<_> = self.slices.iter().map(|slice| slice.to_attribute(ctx)).collect::<Result<_, _>>()?;
        let parameters = [
            self.dim_to_level.clone().into_attribute(ctx),
            levels.into_attribute(ctx),
            self.position_width.into_attribute(ctx),
            self.coordinate_width.into_attribute(ctx),
            self.explicit_value.unwrap_or(Attribute::UNIT),
            self.implicit_value.unwrap_or(Attribute::UNIT),
            ctx.array_attribute(slices),
        ];
        Ok(ctx.dialect_attribute(ENCODING, &parameters))
    }

    /// The inverse of [`Encoding::dim_to_level`]. Only a map with symbols may lack one.
    pub fn level_to_dim(&self) -> Option<AffineMap> {
        let coordinate = |dimension| match dimension {
            Placement::Whole(level) => Some(AffineExpr::Dim(level)),
            Placement::Blocked { size, outer, inner } => Some(AffineExpr::Dim(outer) * size + AffineExpr::Dim(inner?)),
        };
        let results: Option<Vec<_>> = self.placements()?.into_iter().map(coordinate).collect();
        Some(AffineMap::new(self.levels.len(), 0, results?))
    }

    pub(super) fn from_parameters(ctx: &Context, parameters: &[Attribute]) -> Option<Self> {
        let &[map, levels, position_width, coordinate_width, explicit, implicit, slices] = parameters else {
            return None;
        };
        let given = |value| Some(value).filter(|&value| value != Attribute::UNIT);
        Some(Self {
            dim_to_level: map.as_affine_map(ctx)?.clone(),
            levels: levels.as_dense_array(ctx, Type::I64)?.iter().map(|&code| LevelType::from_code(code)).collect(),
            position_width: position_width.as_integer(ctx)?,
            coordinate_width: coordinate_width.as_integer(ctx)?,
            explicit_value: given(explicit),
            implicit_value: given(implicit),
            slices: slices.as_array(ctx)?.iter().map(|&slice| Slice::of(ctx, slice)).collect::<Option<_>>()?,
        })
    }

    /// Checks that a tensor type can have this encoding.
    pub(super) fn check_tensor(&self, ctx: &Context, ty: Type) -> Result<(), String> {
        let (rank, dims, element) = (ty.rank(ctx), self.dim_to_level.dims, ty.element(ctx));
        if rank == 0 {
            return Err("a sparse tensor needs at least one dimension".into());
        }
        if rank != dims {
            return Err(format!("this tensor has rank {rank}, but its encoding has {}", counted(dims, "dimension")));
        }
        if let Some(value) = self.values().find(|value| value.ty(ctx) != Some(element)) {
            return Err(format!(
                "this tensor holds `{}`, but its encoding has the value `{}`",
                element.display(ctx),
                value.display(ctx)
            ));
        }
        match self.implicit_value.filter(|&value| !is_zero(ctx, value)) {
            Some(value) => Err(format!("the elements that are not stored must be zero, not `{}`", value.display(ctx))),
            None => Ok(()),
        }
    }

    fn values(&self) -> impl Iterator<Item = Attribute> {
        self.explicit_value.into_iter().chain(self.implicit_value)
    }

    fn check(&self, ctx: &Context) -> Result<(), &'static str> {
        let (map, level_count) = (&self.dim_to_level, self.levels.len());
        let require = |holds: bool, rule| if holds { Ok(()) } else { Err(rule) };
        let widths = [self.position_width, self.coordinate_width];
        require(widths.iter().all(|width| [0, 8, 16, 32, 64].contains(width)), "a width must be 0, 8, 16, 32 or 64")?;
        require(self.values().all(|value| is_number(ctx, value)), "`explicitVal` and `implicitVal` must be numbers")?;
        require(
            level_count > 0 && level_count == map.results.len(),
            "an encoding needs a `map` with at least one level",
        )?;
        require(map.dims <= level_count, "an encoding needs at least as many levels as dimensions")?;
        LevelType::check_sequence(&self.levels)?;
        require(
            map.symbols > 0 || self.level_to_dim().is_some(),
            "each dimension must be one level, or two: first `d floordiv n`, and later `d mod n`",
        )?;
        if let Some(LevelFormat::Structured(_, group)) = self.levels.last().map(|level| level.format) {
            let fits =
                |placement: &Placement| !matches!(*placement, Placement::Blocked { size, .. } if size != group.into());
            require(
                map.dims == level_count || self.placements().is_some_and(|placements| placements.iter().all(fits)),
                "with a level that is `structured[n, m]`, every block must have size m",
            )?;
        }
        require(
            self.slices.is_empty() || self.slices.len() == map.dims && map.dims == level_count,
            "an encoding with slices needs one slice and one level for each dimension",
        )
    }

    /// Where each dimension is among the levels, if the map only permutes and splits them.
    fn placements(&self) -> Option<Vec<Placement>> {
        let map = Some(&self.dim_to_level).filter(|map| map.symbols == 0)?;
        let mut placements = vec![None; map.dims];
        for (expr, level) in map.results.iter().zip(0..) {
            let (operator, dimension, size) = match expr.as_binary() {
                Some((operator, lhs, rhs)) => (Some(operator), lhs, rhs.as_constant()?),
                None => (None, expr, 1),
            };
            let placement = placements.get_mut(dimension.as_dim()?)?;
            *placement = Some(match (operator, *placement) {
                (None, None) => Placement::Whole(level),
                (Some(Operator::FloorDiv), None) if size > 0 => Placement::Blocked { size, outer: level, inner: None },
                (Some(Operator::Mod), Some(Placement::Blocked { size: block, outer, inner: None }))
                    if block == size =>
                {
                    Placement::Blocked { size, outer, inner: Some(level) }
                }
                _ => return None,
            });
        }
        placements.into_iter().collect()
    }
}

/// The level or levels that hold a dimension.
#[derive(Clone, Copy)]
enum Placement {
    Whole(u32),
    Blocked { size: i64, outer: u32, inner: Option<u32> },
}

fn is_number(ctx: &Context, value: Attribute) -> bool {
    match value.kind(ctx) {
        AttributeKind::Integer { .. } | AttributeKind::WideInteger { .. } | AttributeKind::Float { .. } => true,
        AttributeKind::Dialect { .. } => value.ty(ctx).is_some_and(|ty| ty.complex_part(ctx).is_some()),
        _ => false,
    }
}

fn is_zero(ctx: &Context, number: Attribute) -> bool {
    match number.kind(ctx) {
        AttributeKind::Integer { bits, .. } => *bits == 0,
        AttributeKind::WideInteger { value, .. } => value.bits() == 0,
        AttributeKind::Dialect { parameters, .. } => {
            parameters.iter().filter_map(|part| part.as_float(ctx)).all(|part| part == 0.0)
        }
        _ => number.as_float(ctx) == Some(0.0),
    }
}
