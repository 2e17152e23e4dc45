//! Arguments and temporaries, and where their elements lie.

use std::rc::Rc;

use terrace_ir::{Result, counted};

use super::expr::{Expr, Name};
use super::kernel::Space;
use crate::bail;
use crate::tirx::tree::{BinaryOp, Dtype};

/// What a variable is to a kernel's caller.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Role {
    /// A number that is passed, and never written.
    Value,
    Array,
    Temporary,
}

/// An argument or a temporary.
#[derive(Clone, Debug)]
pub struct Variable {
    pub role: Role,
    /// Its type, unless that is still open.
    pub dtype: Option<Dtype>,
    /// Its sizes. One that is `None` is only known when the kernel runs. All are found when the kernel is made.
    pub shape: Option<Vec<Option<Expr>>>,
    pub layout: Layout,
    /// Whether its first element may lie further on in its memory.
    pub has_offset: bool,
    /// Where it lives, unless that is left to inference.
    pub space: Option<Space>,
    /// Whether a caller gives it and gets it back, where that is not left to how it is used.
    pub is_input: Option<bool>,
    pub is_output: Option<bool>,
    pub axis_names: Vec<Name>,
    /// The values that a temporary begins with, in row-major order.
    pub initializer: Option<Rc<[Expr]>>,
}

/// How the elements of an array are ordered in memory.
#[derive(Clone, PartialEq, Debug)]
pub enum Layout {
    RowMajor,
    ColumnMajor,
    /// A tag for each axis.
    Axes(Vec<Axis>),
}

/// How one axis is laid out.
#[derive(Clone, PartialEq, Debug)]
pub enum Axis {
    /// Its place among the axes, from 0 for the one whose elements are adjacent.
    Nested(usize),
    Stride(Expr),
    /// Whatever stride the caller's array has.
    Open,
    /// Each value has an array of its own. They lie one after another.
    Separate,
    /// Its values are the lanes of a vector.
    Vector,
}

impl Variable {
    pub fn new(role: Role, dtype: Option<Dtype>) -> Self {
        let (shape, space) = match role {
            Role::Value => (Some(Vec::new()), Some(Space::Private)),
            Role::Array => (None, Some(Space::Global)),
            Role::Temporary => (None, None),
        };
        let (has_offset, is_input, is_output, axis_names, initializer) = Default::default();
        Self {
            role,
            dtype,
            shape,
            layout: Layout::RowMajor,
            has_offset,
            space,
            is_input,
            is_output,
            axis_names,
            initializer,
        }
    }

    pub fn temporary(dtype: Option<Dtype>, shape: impl IntoIterator<Item = Expr>, space: Option<Space>) -> Self {
        Self { shape: Some(shape.into_iter().map(Some).collect()), space, ..Self::new(Role::Temporary, dtype) }
    }

    pub fn sizes(&self) -> &[Option<Expr>] {
        self.shape.as_deref().unwrap_or_default()
    }

    pub fn rank(&self) -> usize {
        self.sizes().len()
    }

    /// What the inames that run along its axes are named after.
    pub fn axis_labels(&self) -> Vec<Name> {
        (0..self.rank())
            .map(|axis| self.axis_names.get(axis).cloned().unwrap_or_else(|| axis.to_string().into()))
            .collect()
    }

    /// Changes each size and stride.
    pub fn change(&mut self, change: &dyn Fn(&Expr) -> Result<Expr>) -> Result {
        let axes = if let Layout::Axes(axes) = &mut self.layout { &mut axes[..] } else { &mut [] };
        let strides = axes.iter_mut().filter_map(|axis| if let Axis::Stride(own) = axis { Some(own) } else { None });
        let mut all = self.shape.iter_mut().flatten().flatten().chain(strides);
        all.try_for_each(|expr| change(expr).map(|changed| *expr = changed.simplified()))
    }

    pub fn check_layout(&self, name: &str) -> Result {
        match &self.layout {
            Layout::Axes(axes) if axes.len() != self.rank() => {
                bail!(
                    "`{name}` has {}, so it cannot have {}",
                    counted(self.rank(), "dimension"),
                    counted(axes.len(), "axis tag")
                )
            }
            _ => Ok(()),
        }
    }

    pub fn axes(&self) -> Vec<Axis> {
        match &self.layout {
            Layout::RowMajor => (0..self.rank()).rev().map(Axis::Nested).collect(),
            Layout::ColumnMajor => (0..self.rank()).map(Axis::Nested).collect(),
            Layout::Axes(axes) => axes.clone(),
        }
    }

    /// How many elements a step along each axis moves by, where that is known.
    pub fn strides(&self) -> Vec<Option<Expr>> {
        let mut axes = self.axes();
        axes.resize(self.rank(), Axis::Open);
        let mut order: Vec<_> = (0..axes.len()).rev().collect();
        order.sort_by_key(|&axis| match axes[axis] {
            Axis::Vector => (0, 0),
            Axis::Stride(_) | Axis::Open => (1, 0),
            Axis::Nested(level) => (2, level),
            Axis::Separate => (3, 0),
        });
        let (mut strides, mut next) = (vec![None; axes.len()], Some(Expr::int(1)));
        for axis in order {
            strides[axis] = match &axes[axis] {
                Axis::Stride(stride) => Some(stride.clone()),
                Axis::Open => None,
                _ => next,
            };
            next = strides[axis].clone().zip(self.sizes()[axis].clone()).map(|(a, b)| a.index(BinaryOp::Mul, b));
        }
        strides
    }

    pub fn is_row_major(&self) -> bool {
        self.layout == Layout::RowMajor || self.strides() == Self { layout: Layout::RowMajor, ..self.clone() }.strides()
    }

    /// The subscripts of the element at a place in memory.
    pub fn subscripts_at(&self, name: &str, place: &Expr) -> Result<Vec<Expr>> {
        let Some(strides) = self.strides().into_iter().collect::<Option<Vec<_>>>() else {
            bail!("`{name}` cannot have a linear subscript, since its strides are not known")
        };
        // Strides that depend on parameters are ordered as they are for large ones. Ties are axes of one element.
        let typical = |stride: &Expr| {
            let values: Vec<_> = stride.names().into_iter().map(|name| (name, Expr::int(1000))).collect();
            stride.substitute(&values).ok()?.affine()?.as_constant()
        };
        let mut order: Vec<_> = (0..strides.len()).collect();
        order.sort_by_key(|&axis| {
            (std::cmp::Reverse(typical(&strides[axis])), self.sizes()[axis].as_ref().and_then(Expr::as_int) == Some(1))
        });
        let (mut subscripts, mut rest) = (strides.clone(), place.clone());
        for axis in order {
            subscripts[axis] = rest.clone().index(BinaryOp::FloorDiv, strides[axis].clone());
            rest = rest.index(BinaryOp::FloorMod, strides[axis].clone());
        }
        Ok(subscripts)
    }
}

impl Layout {
    /// Reads tags such as `N0,N1`, `c,vec` or `stride:n,stride:1`.
    pub fn parse(tags: &[String], stride: &dyn Fn(&str) -> Result<Expr>) -> Result<Self> {
        let axis = |(position, tag): (usize, &String)| {
            let tag = tag.trim_start_matches("optional:");
            let (level, kind) = match tag.strip_prefix('N').map(|rest| rest.split_once(':').unwrap_or((rest, ""))) {
                Some((level, kind)) => (level.parse().ok(), kind),
                None => (None, tag),
            };
            Ok(match (level, kind) {
                (_, "stride:auto") => Axis::Open,
                _ if let Some(text) = kind.strip_prefix("stride:") => Axis::Stride(stride(text)?),
                (Some(level), "" | "c" | "C" | "f" | "F") => Axis::Nested(level),
                (_, "c" | "C") => Axis::Nested(tags.len() - 1 - position),
                (_, "f" | "F") => Axis::Nested(position),
                (_, "sep") => Axis::Separate,
                (_, "vec") => Axis::Vector,
                _ => bail!(
                    "`{tag}` is not a tag of an axis: they are c, f, N0, N1 and so on, stride:EXPRESSION, sep and vec"
                ),
            })
        };
        tags.iter().enumerate().map(axis).collect::<Result<_>>().map(Self::Axes)
    }
}
