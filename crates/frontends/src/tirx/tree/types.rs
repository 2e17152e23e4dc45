//! The types of expressions.

use std::fmt;
use std::rc::Rc;

use terrace_ir::Result;

use super::reflect::record;
use super::{Any, Child, Dtype, Expr, Field, Fields, Loc, Mapper};
use crate::bail;

/// The type of an expression.
#[derive(Clone, Debug)]
pub enum Type {
    /// A number or a vector.
    Prim(Dtype),
    /// An address of such numbers, in some memory.
    Pointer(Dtype, Scope),
    /// An array.
    Tensor(Rc<TensorType>),
    /// Several values. A function that returns nothing returns the empty tuple.
    Tuple(Vec<Type>),
    /// What a function takes, and what it gives.
    Function(Vec<Type>, Rc<Type>),
    /// A string.
    String,
    /// A part of a tensor.
    Region,
    /// Any value.
    Any,
    /// Only `None`.
    None,
    /// A value that must be gone from finished IR.
    Opaque,
    /// Not known yet.
    Missing,
}

/// A kind of memory, such as `global`, `shared` or `local`.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Scope(pub Rc<str>);

/// The type of an array.
#[derive(Clone, Debug)]
pub struct TensorType {
    /// Its sizes.
    pub shape: Vec<Expr>,
    /// The type of its elements.
    pub dtype: Dtype,
    /// The memory that it is in.
    pub scope: Scope,
    /// What its address is a multiple of.
    pub data_alignment: u32,
    /// Where its elements are, unless they are in row-major order.
    pub layout: Option<Layout>,
}

record! {
    /// One digit of an element's row-major position.
    Iter = "tirx.Iter" {
        /// How many values it has.
        extent: Expr,
        /// How many elements a step of it moves by.
        stride: Expr,
        /// What it moves along.
        axis: Memory,
    }
}

record! {
    /// Where elements are: the row-major position is split into digits, and each digit has a stride.
    Layout = "tirx.TileLayout" {
        /// The digits, the slowest first.
        shard: Vec<Iter>,
        /// The digits that only make copies, which plain memory has none of.
        replica: Vec<Iter>,
        /// Where the first element is.
        offset: Offset,
    }
}

/// The axis `m` of plain memory. The others are those of a GPU's threads and registers.
#[derive(Clone, Debug)]
pub struct Memory;

/// A number of elements, unless it is zero.
#[derive(Clone, Debug)]
pub struct Offset(pub Option<Expr>);

impl Type {
    pub(super) const KEYS: [&str; 11] = [
        "ir.PrimType",
        "ir.PtrType",
        "tirx.TensorType",
        "ir.TupleType",
        "ir.FuncType",
        "ir.StringType",
        "ir.TensorRegionType",
        "ir.AnyType",
        "ir.NoneType",
        "ir.OpaqueType",
        "ir.MissingType",
    ];
    const PLAIN: [Self; 6] = [Self::String, Self::Region, Self::Any, Self::None, Self::Opaque, Self::Missing];

    /// What a function without a result returns.
    pub const NOTHING: Self = Self::Tuple(Vec::new());

    /// Whether there is no value.
    pub fn is_void(&self) -> bool {
        matches!(self, Self::Prim(Dtype::VOID)) || matches!(self, Self::Tuple(fields) if fields.is_empty())
    }
}

impl From<Dtype> for Type {
    fn from(dtype: Dtype) -> Self {
        Self::Prim(dtype)
    }
}

impl From<TensorType> for Type {
    fn from(tensor: TensorType) -> Self {
        Self::Tensor(Rc::new(tensor))
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Prim(dtype) => write!(f, "`{dtype}`"),
            Self::Pointer(dtype, _) => write!(f, "a pointer to `{dtype}`"),
            Self::Tensor(tensor) => write!(f, "a tensor of `{}`", tensor.dtype),
            _ if self.is_void() => f.write_str("nothing"),
            Self::Tuple(_) => f.write_str("a tuple"),
            Self::Function(..) => f.write_str("a function"),
            Self::String => f.write_str("a string"),
            Self::Region => f.write_str("a region of a tensor"),
            _ => write!(f, "`{}`", self.reflect().kind()),
        }
    }
}

impl Scope {
    /// The scope with this name.
    pub fn new(name: &str) -> Self {
        Self(name.into())
    }

    /// Main memory.
    pub fn global() -> Self {
        Self::new("global")
    }

    /// Whether the threads of a block share it.
    pub fn is_shared(&self) -> bool {
        self.0.starts_with("shared")
    }
}

impl TensorType {
    /// The alignment that is not written.
    pub const ALIGNMENT: u32 = 64;

    /// A row-major tensor.
    pub fn new(shape: Vec<Expr>, dtype: Dtype, scope: &str) -> Self {
        Self { shape, dtype, scope: Scope::new(scope), data_alignment: Self::ALIGNMENT, layout: None }
    }
}

impl Layout {
    /// The layout with these extents and strides.
    pub fn strided(digits: impl IntoIterator<Item = (Expr, Expr)>, offset: Option<Expr>) -> Self {
        let shard = digits.into_iter().map(|(extent, stride)| Iter { extent, stride, axis: Memory }).collect();
        Self { shard, replica: Vec::new(), offset: Offset(offset.filter(|offset| offset.as_int() != Some(0))) }
    }
}

impl Field for Type {
    fn reflect(&self) -> Any {
        let prim = |dtype: &Dtype| Self::Prim(*dtype).reflect();
        let (index, fields) = match self {
            Self::Prim(dtype) => (0, vec![("dtype", dtype.reflect())]),
            Self::Pointer(dtype, scope) => (1, vec![("element_type", prim(dtype)), ("scope", scope.reflect())]),
            Self::Tensor(tensor) => {
                let TensorType { shape, dtype, scope, data_alignment, layout } = &**tensor;
                let values =
                    [shape.reflect(), prim(dtype), scope.reflect(), data_alignment.reflect(), layout.reflect()];
                (2, ["shape", "dtype", "scope", "data_alignment", "layout"].into_iter().zip(values).collect())
            }
            Self::Tuple(fields) => (3, vec![("fields", fields.reflect())]),
            Self::Function(inputs, result) => {
                (4, vec![("arg_types", inputs.reflect()), ("ret_type", result.reflect())])
            }
            _ => (
                5 + Self::PLAIN
                    .iter()
                    .take_while(|own| std::mem::discriminant(*own) != std::mem::discriminant(self))
                    .count(),
                vec![],
            ),
        };
        Any::record(Self::KEYS[index], [("loc", Loc::Unknown.reflect())].into_iter().chain(fields))
    }

    fn restore(any: &Any) -> Result<Self> {
        let (index, fields) = match any {
            Any::None => return Ok(Self::Missing),
            Any::Dtype(_) | Any::Text(_) => return Field::restore(any).map(Self::Prim),
            Any::Record(key, fields) if let Some(index) = Self::KEYS.iter().position(|own| own == key) => {
                (index, fields)
            }
            _ => return any.unexpected("a type"),
        };
        Ok(match index {
            0 => Self::Prim(fields.get("dtype")?),
            1 => Self::Pointer(prim(fields, "element_type")?, fields.get("scope")?),
            2 => Self::from(TensorType {
                shape: fields.get("shape")?,
                dtype: prim(fields, "dtype")?,
                scope: fields.get("scope")?,
                data_alignment: fields.get::<Option<_>>("data_alignment")?.unwrap_or(TensorType::ALIGNMENT),
                layout: fields.get("layout")?,
            }),
            3 => Self::Tuple(fields.get("fields")?),
            4 => Self::Function(fields.get("arg_types")?, Rc::new(fields.get("ret_type")?)),
            _ => Self::PLAIN[index - 5].clone(),
        })
    }

    fn children<'a>(&'a self, visit: &mut dyn FnMut(Child<'a>)) {
        if let Self::Tensor(tensor) = self {
            tensor.shape.children(visit);
            tensor.layout.children(visit);
        }
    }

    fn map(&self, mapper: &mut dyn Mapper) -> Result<Self> {
        let Self::Tensor(tensor) = self else { return Ok(self.clone()) };
        let (shape, layout) = (tensor.shape.map(mapper)?, Field::map(&tensor.layout, mapper)?);
        Ok(TensorType { shape, layout, scope: tensor.scope.clone(), ..**tensor }.into())
    }
}

fn prim(fields: &Fields, name: &str) -> Result<Dtype> {
    match fields.get(name)? {
        Type::Prim(dtype) => Ok(dtype),
        other => bail!("`{name}` must be the type of a number, not {other}"),
    }
}

impl Field for Scope {
    fn reflect(&self) -> Any {
        Any::Named("runtime.MemoryScope", self.0.clone())
    }

    fn restore(any: &Any) -> Result<Self> {
        Ok(Option::restore(any)?.map_or_else(Self::global, Self))
    }
}

impl Field for Memory {
    fn reflect(&self) -> Any {
        Any::Named("tirx.Axis", "m".into())
    }

    fn restore(any: &Any) -> Result<Self> {
        match &*Rc::<str>::restore(any)? {
            "m" => Ok(Self),
            other => bail!("a layout along `{other}` is not supported: only the axis `m` of plain memory is"),
        }
    }
}

impl Field for Offset {
    fn reflect(&self) -> Any {
        Any::Map(self.0.iter().map(|offset| (Memory.reflect(), offset.reflect())).collect())
    }

    fn restore(any: &Any) -> Result<Self> {
        match any {
            Any::None => Ok(Self(None)),
            Any::Map(entries) if entries.len() < 2 => entries
                .first()
                .map(|(axis, offset)| Memory::restore(axis).and(Expr::restore(offset)))
                .transpose()
                .map(Self),
            _ => any.unexpected("an offset along one axis"),
        }
    }

    fn children<'a>(&'a self, visit: &mut dyn FnMut(Child<'a>)) {
        self.0.children(visit);
    }

    fn map(&self, mapper: &mut dyn Mapper) -> Result<Self> {
        Field::map(&self.0, mapper).map(Self)
    }
}
