//! Quantized types as plain data, their rules, and the casts between the types around one.
//!
//! A quantized type relates a float type, which it *expresses*, to an integer type, which *stores* it.

use terrace_ir::prelude::*;

pub(super) const ANY: &str = "quant.any";
pub(super) const CALIBRATED: &str = "quant.calibrated";
pub(super) const UNIFORM: &str = "quant.uniform";

/// `!quant.any<…>`, `!quant.calibrated<…>` or `!quant.uniform<…>`.
#[derive(Clone, PartialEq, Debug)]
pub struct QuantizedType {
    /// The integers that are stored. A calibrated type has none yet.
    pub storage: Option<StorageType>,
    /// The float type that they stand for. Only `!quant.any` may leave it out.
    pub expressed: Option<Type>,
    /// How the two are related.
    pub scheme: Scheme,
}

/// The integers that a quantized type stores: `i8`, `u4` or `i8<-127:127>`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct StorageType {
    /// Whether they are signed.
    pub is_signed: bool,
    /// Their number of bits.
    pub width: u32,
    /// The smallest that is used.
    pub min: i64,
    /// The largest that is used.
    pub max: i64,
}

/// Evenly spaced numbers: the stored integer `q` stands for `(q - zero_point) * scale`.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Grid {
    /// The distance between two neighbours.
    pub scale: f64,
    /// The integer that stands for zero.
    pub zero_point: i64,
}

/// How stored integers stand for real numbers.
#[derive(Clone, PartialEq, Debug)]
#[expect(missing_docs, reason = "fields are described with their variants")]
pub enum Scheme {
    /// It is not said.
    Any,
    /// It is not chosen yet, but the numbers were seen to lie between `min` and `max`.
    Calibrated { min: f64, max: f64 },
    /// One grid serves every element.
    Uniform(Grid),
    /// Each position along one `dimension` of a tensor has its own grid.
    PerAxis { dimension: usize, grids: Vec<Grid> },
    /// Each block of a tensor has its own. `blocks` gives the size of a block in the dimensions that
    /// are divided, and `grids` is a row-major array of the given `shape`.
    SubChannel { blocks: Vec<(usize, i64)>, shape: Vec<i64>, grids: Vec<Grid> },
}

impl StorageType {
    /// The most bits that a stored integer may have.
    pub const MAX_WIDTH: u32 = 32;

    /// Every integer of `width` bits, if that is from 1 to [`StorageType::MAX_WIDTH`].
    pub fn full(is_signed: bool, width: u32) -> Option<Self> {
        let count = 1_i64 << Some(width).filter(|width| (1..=Self::MAX_WIDTH).contains(width))?;
        let min = if is_signed { -count / 2 } else { 0 };
        Some(Self { is_signed, width, min, max: min + count - 1 })
    }

    /// Whether some integers of its width are not used.
    pub fn is_narrowed(self) -> bool {
        Self::full(self.is_signed, self.width) != Some(self)
    }

    /// The signless integer type of its width.
    pub fn ty(self, ctx: &Context) -> Type {
        ctx.integer_type(self.width)
    }

    fn check(self) -> Result<(), String> {
        let Self { is_signed, width, min, max } = self;
        let full = Self::full(is_signed, width).ok_or_else(Self::width_rule)?;
        match full.min <= min && min < max && max <= full.max {
            true => Ok(()),
            false => {
                Err(format!("the stored range `{min}:{max}` must rise, and lie within `{}:{}`", full.min, full.max))
            }
        }
    }

    pub(super) fn width_rule() -> String {
        format!("a quantized type stores integers of 1 to {} bits", Self::MAX_WIDTH)
    }
}

impl Grid {
    pub(super) fn check(self, expressed: FloatKind) -> Result<(), String> {
        let ((least, most), scale) = (expressed.positive_range(), self.scale);
        match scale < least || scale > most {
            true => Err(format!(
                "a scale must be a positive `{}`, from {least:e} to {most:e}, not {scale:e}",
                expressed.name()
            )),
            false => Ok(()),
        }
    }
}

impl Scheme {
    /// Every grid.
    pub fn grids(&self) -> &[Grid] {
        match self {
            Self::Any | Self::Calibrated { .. } => &[],
            Self::Uniform(grid) => std::slice::from_ref(grid),
            Self::PerAxis { grids, .. } | Self::SubChannel { grids, .. } => grids,
        }
    }

    fn check(&self) -> Result<(), &'static str> {
        let count =
            |shape: &[i64]| shape.iter().try_fold(1_usize, |count, &size| count.checked_mul(size.try_into().ok()?));
        match self {
            Self::Calibrated { min, max } if max <= min => Err("a calibrated range must rise"),
            Self::PerAxis { grids, .. } | Self::SubChannel { grids, .. } if grids.is_empty() => {
                Err("there must be a scale")
            }
            Self::SubChannel { blocks, .. } if blocks.iter().any(|&(_, size)| size <= 0) => {
                Err("a block's size must be positive")
            }
            Self::SubChannel { shape, grids, .. } if shape.is_empty() || count(shape) != Some(grids.len()) => {
                Err("the scales must fill their shape")
            }
            _ => Ok(()),
        }
    }
}

impl QuantizedType {
    /// Whether `ty` is a quantized type.
    pub fn is(ctx: &Context, ty: Type) -> bool {
        matches!(ty.kind(ctx), TypeKind::Dialect { name: ANY | CALIBRATED | UNIFORM, .. })
    }

    /// What `ty` is, if it is a quantized type.
    pub fn of(ctx: &Context, ty: Type) -> Option<Self> {
        let TypeKind::Dialect { name: ANY | CALIBRATED | UNIFORM, parameters } = ty.kind(ctx) else { return None };
        Self::from_parameters(ctx, parameters)
    }

    /// The quantized type that `ty` is, or has as its elements.
    pub fn of_element(ctx: &Context, ty: Type) -> Option<Self> {
        Self::of(ctx, ty.element(ctx))
    }

    /// The type itself.
    ///
    /// # Errors
    /// The first rule that it breaks.
    pub fn to_type(&self, ctx: &Context) -> Result<Type, String> {
        let name = match self.scheme {
            Scheme::Any => ANY,
            Scheme::Calibrated { .. } => CALIBRATED,
            _ => UNIFORM,
        };
        if self.storage.is_some() == (name == CALIBRATED) {
            return Err("every quantized type has a storage type, except a calibrated one".into());
        }
        self.storage.map_or(Ok(()), StorageType::check)?;
        self.scheme.check()?;
        if self.expressed.is_some() || name != ANY {
            let format =
                self.expressed.and_then(|ty| ty.float_kind(ctx)).ok_or("the expressed type must be a float")?;
            self.scheme.grids().iter().try_for_each(|grid| grid.check(format))?;
        }
        Ok(ctx.ty(TypeKind::Dialect { name, parameters: self.parameters(ctx).into() }))
    }

    /// Whether it stores signed integers.
    pub fn is_signed(&self) -> bool {
        self.storage.is_some_and(|storage| storage.is_signed)
    }

    /// Whether it is plain fixed-point: uniform and signed, with zero standing for zero.
    pub fn is_fixed_point(&self) -> bool {
        let grids = self.scheme.grids();
        self.is_signed() && !grids.is_empty() && grids.iter().all(|grid| grid.zero_point == 0)
    }

    /// Whether `candidate` is its expressed type, or has that as its elements.
    pub fn is_compatible_expressed_type(&self, ctx: &Context, candidate: Type) -> bool {
        self.expressed == Some(candidate.element(ctx))
    }

    /// From `i8` or `tensor<4xi8>` to this type or a tensor of it.
    pub fn cast_from_storage_type(&self, ctx: &Context, candidate: Type) -> Option<Type> {
        self.in_place_of(ctx, self.storage?.ty(ctx), candidate)
    }

    /// From `f32` or `tensor<4xf32>` to this type or a tensor of it.
    pub fn cast_from_expressed_type(&self, ctx: &Context, candidate: Type) -> Option<Type> {
        self.in_place_of(ctx, self.expressed?, candidate)
    }

    /// From `f32` or `tensor<4xf32>` to `i8` or `tensor<4xi8>`.
    pub fn cast_expressed_to_storage_type(&self, ctx: &Context, candidate: Type) -> Option<Type> {
        let storage = self.storage.filter(|_| self.is_compatible_expressed_type(ctx, candidate))?;
        Some(candidate.with_element(ctx, storage.ty(ctx)))
    }

    /// From a quantized type or a tensor of one to `i8` or `tensor<4xi8>`.
    pub fn cast_to_storage_type(ctx: &Context, ty: Type) -> Option<Type> {
        Some(ty.with_element(ctx, Self::of_element(ctx, ty)?.storage?.ty(ctx)))
    }

    /// From a quantized type or a tensor of one to `f32` or `tensor<4xf32>`.
    pub fn cast_to_expressed_type(ctx: &Context, ty: Type) -> Option<Type> {
        Some(ty.with_element(ctx, Self::of_element(ctx, ty)?.expressed?))
    }

    /// Of the shaped types, only a tensor can hold quantized elements.
    fn in_place_of(&self, ctx: &Context, element: Type, candidate: Type) -> Option<Type> {
        let fits = candidate == element || candidate.is_tensor(ctx) && candidate.element(ctx) == element;
        Some(candidate.with_element(ctx, self.to_type(ctx).ok().filter(|_| fits)?))
    }

    /// The expressed type, then arrays: the storage, the scheme's number and its own numbers, the
    /// shape of the grids, and the grids. Floats are stored as their bits.
    fn parameters(&self, ctx: &Context) -> [Attribute; 5] {
        let bits = |value: f64| value.to_bits() as i64;
        let storage = self.storage.map(|own| [own.is_signed.into(), own.width.into(), own.min, own.max]);
        let (scheme, shape) = match &self.scheme {
            Scheme::Any => (vec![0], None),
            Scheme::Calibrated { min, max } => (vec![1, bits(*min), bits(*max)], None),
            Scheme::Uniform(_) => (vec![2], None),
            Scheme::PerAxis { dimension, .. } => (vec![3, *dimension as i64], None),
            Scheme::SubChannel { blocks, shape, .. } => {
                let blocks = blocks.iter().flat_map(|&(dimension, size)| [dimension as i64, size]);
                ([4].into_iter().chain(blocks).collect(), Some(&shape[..]))
            }
        };
        let grids: Vec<_> = self.scheme.grids().iter().flat_map(|grid| [bits(grid.scale), grid.zero_point]).collect();
        [
            self.expressed.map_or(Attribute::UNIT, |ty| ty.into_attribute(ctx)),
            storage.as_slice().as_flattened().into_attribute(ctx),
            scheme.into_attribute(ctx),
            shape.unwrap_or_default().into_attribute(ctx),
            grids.into_attribute(ctx),
        ]
    }

    pub(super) fn from_parameters(ctx: &Context, parameters: &[Attribute]) -> Option<Self> {
        let &[expressed, storage, scheme, shape, grids] = parameters else { return None };
        let (array, float) =
            (|array: Attribute| array.as_dense_array(ctx, Type::I64), |bits| f64::from_bits(bits as u64));
        let storage = match *array(storage)? {
            [is_signed, width, min, max] => {
                Some(StorageType { is_signed: is_signed != 0, width: width as u32, min, max })
            }
            _ => None,
        };
        let grids =
            array(grids)?.as_chunks().0.iter().map(|&[scale, zero_point]| Grid { scale: float(scale), zero_point });
        let grids: Vec<_> = grids.collect();
        let scheme = match *array(scheme)? {
            [0] => Scheme::Any,
            [1, min, max] => Scheme::Calibrated { min: float(min), max: float(max) },
            [2] => Scheme::Uniform(*grids.first()?),
            [3, dimension] => Scheme::PerAxis { dimension: dimension as usize, grids },
            [4, ref blocks @ ..] => {
                let blocks = blocks.as_chunks().0.iter().map(|&[dimension, size]| (dimension as usize, size)).collect();
                Scheme::SubChannel { blocks, shape: array(shape)?.into(), grids }
            }
            _ => return None,
        };
        Some(Self { storage, expressed: expressed.as_type(ctx), scheme })
    }
}
