//! Subscripts: of tensors, which give elements, vectors, regions and views, and of the names of types.

use terrace_ir::{Result, counted};

use super::objects::Object;
use super::{Arguments, Reader, Value, member};
use crate::bail;
use crate::tirx::linear::Linear;
use crate::tirx::tree::{Expr, ExprKind, Layout, Range, Scope, Type, Var};
use crate::tirx::{prim, views};

impl<'a, 'r> Reader<'a, 'r> {
    /// `value[key]`.
    pub(super) fn index(&mut self, value: &Value<'a, 'r>, key: &Value<'a, 'r>) -> Result<Object> {
        let name = if let Value::Path(path) = value { member(path) } else { None };
        let parts = key.one_or_many();
        Ok(match (value, name) {
            (_, Some("Buffer" | "Tensor")) => {
                Object::Type(self.tensor_type(&mut Arguments::of(parts.iter().cloned()), "global")?.into())
            }
            (_, Some("S")) => {
                let (shape, strides): (Vec<Expr>, _) = match key {
                    Value::Slice(parts) => (parts[0].to()?, parts[1].to()?),
                    _ => (key.to()?, views::row_major(&key.to::<Vec<_>>()?)?),
                };
                if shape.len() != strides.len() {
                    bail!("this needs {}", counted(shape.len(), "stride"));
                }
                Object::Layout(Layout::strided(shape.into_iter().zip(strides), None))
            }
            (_, Some("Ptr")) => Object::Type(Type::Pointer(parts.first().unwrap_or(key).to()?, Scope::global())),
            (Value::Object(Object::Let(None)), _) => Object::Let(Some(key.to()?)),
            (&Value::Object(Object::Type(Type::Prim(dtype))), _) => Object::Array(dtype, self.sizes(key)?),
            (Value::Object(Object::Views(tensor)), _) => {
                let part = views::sliced(tensor.tensor_type()?, &slices(tensor, key)?)?;
                Object::Expr(self.view_of(tensor, part)?.expr())
            }
            (Value::Object(Object::Module(_)), _) => Object::Module([].into()),
            _ => Object::Expr(self.part_of(value, key)?),
        })
    }

    /// An item of a tuple, or a region, an element or a vector of a tensor.
    fn part_of(&mut self, value: &Value<'a, 'r>, key: &Value<'a, 'r>) -> Result<Expr> {
        if let Type::Tuple(_) = value.to::<Expr>()?.ty() {
            let index = key.to::<i64>()?.try_into().unwrap_or(u32::MAX);
            return Expr::new(ExprKind::TupleItem { tuple_value: value.to()?, index }, Type::Missing);
        }
        let source: Var = value.to()?;
        let is_range = |index: &Value| matches!(index, Value::Slice(parts) if matches!(parts[2], Value::None));
        if !key.one_or_many().iter().any(is_range) {
            return prim::load(&source, self.indices(&source, key)?);
        }
        let loc = self.loc(self.call_range);
        let range = |(begin, extent): (_, Option<_>)| Range {
            begin,
            extent: extent.unwrap_or(prim::index(1)),
            loc: loc.clone(),
        };
        Expr::new(
            ExprKind::Region { region: slices(&source, key)?.into_iter().map(range).collect(), source },
            Type::Missing,
        )
    }

    /// Subscripts, in which a slice stands for a vector.
    pub(super) fn indices(&self, tensor: &Var, key: &Value<'a, 'r>) -> Result<Vec<Expr>> {
        let shape = &tensor.tensor_type()?.shape;
        let index = |(axis, index): (usize, &Value<'a, 'r>)| match (index, shape.get(axis)) {
            (Value::Slice(parts), Some(size)) => {
                let (begin, extent) = bounds(parts, size)?;
                let step = if let Value::None = parts[2] { prim::index(1) } else { parts[2].to()? };
                lanes(begin, step.clone(), prim::ceildiv(extent, step)?)
            }
            _ => index.to(),
        };
        key.one_or_many().iter().enumerate().map(index).collect()
    }
}

/// The elements of a region, which has an extent in one dimension, as a vector.
pub(super) fn region_as_vector(source: &Var, region: &[Range]) -> Result<Expr> {
    let indices = region.iter().map(|range| lanes(range.begin.clone(), prim::index(1), range.extent.clone()));
    prim::load(source, indices.collect::<Result<_>>()?)
}

fn lanes(begin: Expr, step: Expr, count: Expr) -> Result<Expr> {
    if count.as_int() == Some(1) { Ok(begin) } else { prim::ramp(begin, step, count) }
}

/// The beginning and the extent of a slice.
fn bounds(slice: &[Value], size: &Expr) -> Result<(Expr, Expr)> {
    let begin = if let Value::None = slice[0] { prim::index(0) } else { slice[0].to()? };
    let end = if let Value::None = slice[1] { size.clone() } else { slice[1].to()? };
    Ok((begin.clone(), Linear::simplify(&prim::sub(end, begin)?)?))
}

/// For each dimension, where a subscript begins, and its extent if it is a slice.
fn slices(tensor: &Var, key: &Value) -> Result<Vec<(Expr, Option<Expr>)>> {
    let (shape, given) = (&tensor.tensor_type()?.shape, key.one_or_many());
    if given.len() > shape.len() {
        bail!("`{}` has only {}", tensor.name(), counted(shape.len(), "dimension"));
    }
    let slice = |(axis, size): (usize, &Expr)| match given.get(axis) {
        Some(Value::Slice(parts)) if matches!(parts[2], Value::None) => {
            bounds(parts, size).map(|(begin, extent)| (begin, Some(extent)))
        }
        Some(Value::Slice(_)) => bail!("a view with a step is not supported"),
        Some(index) => Ok((index.to()?, None)),
        None => Ok((prim::index(0), Some(size.clone()))),
    };
    shape.iter().enumerate().map(slice).collect()
}
