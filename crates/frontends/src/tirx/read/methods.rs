//! The methods of tensors.

use terrace_ir::Result;

use super::intrinsics::advanced;
use super::objects::{Object, expr};
use super::{Arguments, Reader, Value};
use crate::bail;
use crate::python::Text;
use crate::tirx::tree::{Dtype, Expr, TensorType, Var};
use crate::tirx::{operators, prim, views};

impl<'a, 'r> Reader<'a, 'r> {
    pub(super) fn tensor_method(
        &mut self,
        tensor: &Var,
        name: &str,
        arguments: &mut Arguments<'a, 'r>,
    ) -> Result<Value<'a, 'r>> {
        let ty = tensor.tensor_type()?;
        let viewed = match name {
            "view" if let Some(Value::Text(_)) = arguments.positional.front() => {
                views::retyped(ty, arguments.required("dtype")?)?
            }
            "view" => match (arguments.rest::<Vec<Expr>>()?.concat(), arguments.keyword("layout")?) {
                (shape, None) => views::reshaped(ty, shape)?,
                (shape, Some(Value::Object(Object::Layout(layout)))) => {
                    TensorType { shape, layout: Some(layout), ..ty.clone() }
                }
                (_, Some(other)) => return other.unexpected("a `T.TileLayout`"),
            },
            "permute" => views::permuted(ty, &arguments.rest::<Vec<i64>>()?.concat())?,
            "rearrange" => rearranged(ty, &arguments.required::<Text>("pattern")?, arguments)?,
            "ptr_to" => {
                return prim::call(&operators::ADDRESS_OF, [prim::load(tensor, arguments.required("indices")?)?])
                    .map(expr);
            }
            "access_ptr" => {
                let offset = prim::add(views::offset(ty), arguments.keyword("offset")?.unwrap_or(prim::index(0)))?;
                arguments.required::<Value>("access_mask")?;
                arguments.ignore(&["ptr_type", "extent"]);
                return advanced(prim::call(&operators::TENSOR_DATA_PTR, [tensor.expr()])?, ty.dtype, offset).map(expr);
            }
            "vload" => {
                let (begin, dtype) = (arguments.required("begin")?, arguments.optional("dtype")?);
                return prim::load(tensor, widened(begin, ty.dtype, dtype.unwrap_or(ty.dtype))?).map(expr);
            }
            "vstore" => {
                let (begin, value): (_, Value) = (arguments.required("begin")?, arguments.required("value")?);
                let indices = widened(begin, ty.dtype, value.to::<Expr>()?.dtype())?;
                return self.store(tensor.clone(), indices, &value, self.call_range).map(|()| Value::None);
            }
            _ => bail!(
                "the method `{name}` of a tensor is not supported: there are `view`, `permute`, `rearrange`, `sub`, `ptr_to`, `access_ptr`, `vload` and `vstore`"
            ),
        };
        Ok(expr(self.view_of(tensor, viewed)?.expr()))
    }
}

/// The indices of as many neighbouring elements as fill a vector.
fn widened(mut indices: Vec<Expr>, element: Dtype, vector: Dtype) -> Result<Vec<Expr>> {
    let lanes = vector.lanes / element.lanes;
    if let Some(last) = indices.last_mut().filter(|last| lanes > last.dtype().lanes) {
        *last = prim::ramp(last.clone(), prim::index(1), prim::index(lanes.into()))?;
    }
    Ok(indices)
}

/// The view that a pattern such as `"(a b) c -> b (a c)"` describes. The sizes that it leaves open are keywords.
fn rearranged(ty: &TensorType, pattern: &str, sizes: &mut Arguments) -> Result<TensorType> {
    let Some((from, to)) = pattern.split_once("->").map(|(from, to)| (groups(from), groups(to))) else {
        bail!("a pattern has two sides, as in `(a b) c -> b (a c)`")
    };
    if from.len() != ty.shape.len() {
        bail!("the left of this pattern must have a name or a group for each dimension");
    }
    let mut digits = Vec::new();
    for (group, size) in from.iter().zip(&ty.shape) {
        let given = group.iter().map(|name| sizes.keyword(name)).collect::<Result<Vec<Option<Expr>>>>()?;
        let known: Vec<_> = given.iter().flatten().cloned().collect();
        if known.len() + 1 < group.len() {
            bail!("all but one of the sizes in `({})` must be given", group.join(" "));
        }
        let open = prim::floordiv(size.clone(), prim::product(&known)?)?;
        digits.extend(given.into_iter().map(|own| own.unwrap_or(open.clone())));
    }
    let names = from.concat();
    let axis = |name: &&str| names.iter().position(|own| own == name).map_or(-1, |axis| axis as i64);
    let turned = views::permuted(&views::reshaped(ty, digits)?, &to.concat().iter().map(axis).collect::<Vec<_>>())?;
    let mut digits = turned.shape.iter().cloned();
    let merged = to.iter().map(|group| prim::product(&digits.by_ref().take(group.len()).collect::<Vec<_>>()));
    views::reshaped(&turned, merged.collect::<Result<_>>()?)
}

/// The names on one side of a pattern, with those in parentheses together.
fn groups(side: &str) -> Vec<Vec<&str>> {
    let mut groups = Vec::new();
    for (number, part) in side.split(['(', ')']).enumerate() {
        match number % 2 {
            0 => groups.extend(part.split_whitespace().map(|name| vec![name])),
            _ => groups.push(part.split_whitespace().collect()),
        }
    }
    groups
}
