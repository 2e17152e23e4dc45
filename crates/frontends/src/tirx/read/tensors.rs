//! Tensors: their types, allocations, views and subscripts.

use terrace_ir::{Result, counted};

use super::objects::{Object, expr};
use super::{Arguments, Reader, Syntax, Unfinished, Value, member};
use crate::bail;
use crate::python::Text;
use crate::tirx::linear::Linear;
use crate::tirx::passes::PLACEABLE;
use crate::tirx::tree::{
    Any, Attributes, Dtype, Expr, ExprKind, Field, Layout, Range, Scope, StmtKind, TensorType, Type, Var,
};
use crate::tirx::{operators, prim, views};

impl<'a, 'r> Reader<'a, 'r> {
    /// Calls a function of the vocabulary, if it is about tensors.
    pub(super) fn tensor_function(
        &mut self,
        name: &str,
        arguments: &mut Arguments<'a, 'r>,
    ) -> Result<Option<Value<'a, 'r>>> {
        let call = self.call_range;
        let tensor = match name {
            "Buffer" | "Tensor" | "buffer" | "buffer_decl" | "decl_buffer" => {
                match (arguments.keyword("data")?, self.tensor_type(arguments, "global")?) {
                    (Some(data), ty) => self.view(data, ty)?,
                    (None, ty) if name == "decl_buffer" => self.allocate("", ty, call)?,
                    (None, ty) => return Ok(Some(Value::Object(Object::Type(ty.into())))),
                }
            }
            "alloc_buffer" | "sblock_alloc_buffer" | "alloc_local" | "alloc_shared" | "smem" => {
                let scope = match name {
                    "alloc_local" => "local",
                    "alloc_shared" | "smem" => "shared",
                    _ => "global",
                };
                let ty = self.tensor_type(arguments, scope)?;
                let is_placeable = name == "sblock_alloc_buffer"
                    || name == "alloc_buffer" && self.unfinished()?.syntax == Syntax::Tutorial;
                let attrs =
                    Some(Attributes(is_placeable.then(|| (PLACEABLE.into(), Any::Bool(true))).into_iter().collect()));
                let kind = ExprKind::Call {
                    op: operators::ALLOC_TENSOR.expr(),
                    args: Vec::new(),
                    attrs,
                    ty_args: vec![ty.into()],
                };
                self.bind("", Expr::new(kind, Type::Missing)?, call)?
            }
            "allocate" => {
                let (shape, dtype) = (arguments.required("extents")?, arguments.required("dtype")?);
                let scope = arguments.optional::<Text>("scope")?.unwrap_or("global".into());
                arguments.ignore(&["annotations"]);
                let storage = self.allocate("storage", TensorType::new(shape, dtype, &scope), call)?;
                return Ok(Some(expr(prim::call(&operators::TENSOR_DATA_PTR, [storage.expr()])?)));
            }
            "local_scalar" | "alloc_scalar" => {
                let dtype = arguments.optional("dtype")?.unwrap_or(Dtype::FLOAT32);
                let initial = arguments
                    .optional(if name == "local_scalar" { "init" } else { "scope" })?
                    .filter(|_| name == "local_scalar");
                return self.cell("", dtype, initial.as_ref(), call).map(Some);
            }
            "match_buffer" => {
                let source = arguments.required("param")?;
                self.tensor_type(arguments, "global").and_then(|ty| self.matched(&source, ty))?
            }
            "TileLayout" => return arguments.required("spec").map(Some),
            "Iter" => {
                return Value::tuple([
                    arguments.required("extent")?,
                    arguments.required("stride")?,
                    arguments.required("axis")?,
                ])
                .map(Some);
            }
            "TileLayout.from_iters" => {
                return from_iters(arguments).map(|layout| Some(Value::Object(Object::Layout(layout))));
            }
            _ => return Ok(None),
        };
        Ok(Some(expr(tensor.expr())))
    }

    fn tensor_type(&mut self, arguments: &mut Arguments<'a, 'r>, scope: &str) -> Result<TensorType> {
        let shape = self.sizes(&arguments.required("shape")?)?;
        let dtype = arguments.optional("dtype")?.unwrap_or(Dtype::FLOAT32);
        let scope = arguments.optional::<Text>("scope")?.map_or(Scope::new(scope), |scope| Scope(scope.text));
        let alignment = arguments.keyword::<i64>("align")?.or(arguments.keyword("data_alignment")?);
        let data_alignment = alignment
            .and_then(|bytes| u32::try_from(bytes).ok())
            .filter(|&bytes| bytes > 0)
            .unwrap_or(TensorType::ALIGNMENT);
        let strides = arguments.keyword("strides")?.map_or(Ok(Vec::new()), |strides| self.sizes(&strides))?;
        let offset = arguments.keyword("elem_offset")?.map_or(Ok(Vec::new()), |offset| self.sizes(&offset))?.pop();
        arguments.ignore(&["offset_factor", "buffer_type", "axis_separators", "annotations"]);
        let layout = match arguments.keyword("layout")? {
            _ if strides.len() == shape.len() && !strides.is_empty() => {
                Some(Layout::strided(shape.iter().cloned().zip(strides), offset))
            }
            _ if !strides.is_empty() => bail!("this needs {}", counted(shape.len(), "stride")),
            _ if offset.is_some() => {
                Some(Layout::strided(shape.iter().cloned().zip(views::row_major(&shape)?), offset))
            }
            Some(Value::Object(Object::Layout(layout))) => Some(layout),
            Some(Value::Text(_)) | None => None,
            Some(other) => return other.unexpected("a `T.TileLayout`"),
        };
        Ok(TensorType { shape, dtype, scope, data_alignment, layout })
    }

    /// Sizes, of which TVM 0.27 writes some as strings.
    fn sizes(&mut self, sizes: &Value<'a, 'r>) -> Result<Vec<Expr>> {
        let size = |size: &Value<'a, 'r>| {
            let size: Expr = if let Value::Text(text) = size {
                self.read(self.script.fragment(text)?).map_err(|error| error.at(None))?
            } else {
                size.to()?
            };
            if !size.dtype().is_integer() || size.dtype().lanes > 1 || size.as_int().is_some_and(|size| size < 0) {
                bail!("a size must be an integer that is not negative");
            }
            Ok(size)
        };
        sizes.one_or_many().iter().map(size).collect()
    }

    fn view(&mut self, data: Expr, ty: TensorType) -> Result<Var> {
        self.bind("", prim::typed_call(operators::DECL_TENSOR.expr(), [data], ty.into())?, self.call_range)
    }

    fn view_of(&mut self, tensor: &Var, ty: TensorType) -> Result<Object> {
        self.view(prim::call(&operators::TENSOR_DATA_PTR, [tensor.expr()])?, ty).map(|view| Object::Expr(view.expr()))
    }

    /// `T.match_buffer`, of a parameter or of a region. What the type leaves open is taken from the source.
    fn matched(&mut self, source: &Expr, ty: TensorType) -> Result<Var> {
        let (tensor, region) = match source.kind() {
            ExprKind::Region { source, region } => {
                (source, region.iter().map(|range| (range.begin.clone(), Some(range.extent.clone()))).collect())
            }
            ExprKind::Load { source, indices } => {
                (source, indices.iter().map(|index| (index.clone(), Some(prim::index(1)))).collect::<Vec<_>>())
            }
            _ => {
                let Unfinished { params, open_sizes, .. } = self.unfinished()?;
                Type::from(ty.clone()).children(&mut |size| {
                    size.for_each_expr(&mut |part| _ = part.as_var().map(|var| open_sizes.remove(&var)))
                });
                let Some(param) = params.iter_mut().find(|param| param.is(source)) else {
                    bail!("expected a parameter, or a region of a tensor")
                };
                *param = Var::new("", ty).at(param.loc());
                return Ok(param.clone());
            }
        };
        let Some(dropped) = region.len().checked_sub(ty.shape.len()) else {
            bail!("the region has fewer dimensions than this shape")
        };
        let slices: Vec<_> = region
            .into_iter()
            .enumerate()
            .map(|(axis, (begin, extent))| (begin, extent.filter(|_| axis >= dropped)))
            .collect();
        let part = views::sliced(tensor.tensor_type()?, &slices)?;
        if part.dtype != ty.dtype {
            bail!("`{}` holds `{}`, not `{}`", tensor.name(), part.dtype, ty.dtype);
        }
        let described = |ty: &TensorType| {
            Ok::<_, terrace_ir::Error>([ty.shape.clone(), views::strides(ty)?, vec![views::offset(ty)]].concat())
        };
        for (open, value) in described(&ty)?.iter().zip(described(&part)?) {
            match open.as_var() {
                Some(var) if self.unfinished()?.open_sizes.remove(&var) => {
                    self.emit(StmtKind::Bind { value: prim::cast(value, var.dtype())?, var }, self.call_range)?
                }
                _ => {}
            }
        }
        if ty
            .shape
            .iter()
            .zip(&part.shape)
            .any(|(own, given)| own.as_int().zip(given.as_int()).is_some_and(|(own, given)| own != given))
        {
            bail!("this shape is not that of the region");
        }
        self.view(prim::call(&operators::TENSOR_DATA_PTR, [tensor.expr()])?, part)
    }

    pub(super) fn tensor_method(
        &mut self,
        tensor: &Var,
        name: &str,
        arguments: &mut Arguments<'a, 'r>,
    ) -> Result<Object> {
        let ty = tensor.tensor_type()?;
        let viewed = match name {
            "view" if let Some(Value::Text(_)) = arguments.positional.front() => {
                views::retyped(ty, arguments.required("dtype")?)?
            }
            "view" => views::reshaped(ty, arguments.rest::<Vec<Expr>>()?.concat())?,
            "permute" => views::permuted(ty, &arguments.rest::<Vec<i64>>()?.concat())?,
            "ptr_to" => {
                return prim::call(&operators::ADDRESS_OF, [prim::load(tensor, arguments.required("indices")?)?])
                    .map(Object::Expr);
            }
            "vload" => {
                let mut indices: Vec<Expr> = arguments.required("begin")?;
                let lanes = arguments.optional::<Dtype>("dtype")?.map_or(1, |dtype| dtype.lanes / ty.dtype.lanes);
                if let Some(last) = indices.last_mut().filter(|last| lanes > last.dtype().lanes) {
                    *last = prim::ramp(last.clone(), prim::index(1), prim::index(lanes.into()))?;
                }
                return prim::load(tensor, indices).map(Object::Expr);
            }
            _ => bail!(
                "the method `{name}` of a tensor is not supported: there are `view`, `permute`, `sub`, `ptr_to` and `vload`"
            ),
        };
        self.view_of(tensor, viewed)
    }

    /// `value[key]`.
    pub(super) fn index(&mut self, value: &Value<'a, 'r>, key: &Value<'a, 'r>) -> Result<Object> {
        let name = if let Value::Path(path) = value { member(path) } else { None };
        let expr = match (value, name) {
            (_, Some("Buffer" | "Tensor")) => {
                return self
                    .tensor_type(&mut Arguments::of(key.one_or_many().iter().cloned()), "global")
                    .map(|ty| Object::Type(ty.into()));
            }
            (_, Some("S")) => {
                let (shape, strides): (Vec<Expr>, _) = if let Value::Slice(parts) = key {
                    (parts[0].to()?, parts[1].to()?)
                } else {
                    (key.to()?, views::row_major(&key.to::<Vec<_>>()?)?)
                };
                return Ok(Object::Layout(Layout::strided(shape.into_iter().zip(strides), None)));
            }
            (_, Some("Ptr")) => {
                return Ok(Object::Type(Type::Pointer(
                    key.one_or_many().first().unwrap_or(key).to()?,
                    Scope::global(),
                )));
            }
            (Value::Object(Object::Let(None)), _) => return Ok(Object::Let(Some(key.to()?))),
            (&Value::Object(Object::Type(Type::Prim(dtype))), _) => return Ok(Object::Array(dtype, self.sizes(key)?)),
            (Value::Object(Object::Views(tensor)), _) => {
                return self.view_of(tensor, views::sliced(tensor.tensor_type()?, &slices(tensor, key)?)?);
            }
            (Value::Object(Object::Module(_)), _) => return Ok(Object::Module([].into())),
            _ if let Type::Tuple(_) = value.to::<Expr>()?.ty() => Expr::new(
                ExprKind::TupleItem {
                    tuple_value: value.to()?,
                    index: key.to::<i64>()?.try_into().unwrap_or(u32::MAX),
                },
                Type::Missing,
            )?,
            _ if key
                .one_or_many()
                .iter()
                .any(|index| matches!(index, Value::Slice(parts) if matches!(parts[2], Value::None))) =>
            {
                let (source, loc): (Var, _) = (value.to()?, self.loc(self.call_range));
                let region = slices(&source, key)?.into_iter().map(|(begin, extent)| Range {
                    begin,
                    extent: extent.unwrap_or(prim::index(1)),
                    loc: loc.clone(),
                });
                Expr::new(ExprKind::Region { region: region.collect(), source }, Type::Missing)?
            }
            _ => value.to().and_then(|tensor| prim::load(&tensor, self.indices(&tensor, key)?))?,
        };
        Ok(Object::Expr(expr))
    }

    /// Subscripts, in which a slice stands for a vector.
    pub(super) fn indices(&self, tensor: &Var, key: &Value<'a, 'r>) -> Result<Vec<Expr>> {
        let shape = &tensor.tensor_type()?.shape;
        let index = |(axis, index): (usize, &Value<'a, 'r>)| match (index, shape.get(axis)) {
            (Value::Slice(parts), Some(size)) => {
                let ((begin, extent), step) =
                    (bounds(parts, size)?, if let Value::None = parts[2] { prim::index(1) } else { parts[2].to()? });
                lanes(begin, step.clone(), prim::ceildiv(extent, step)?)
            }
            _ => index.to(),
        };
        key.one_or_many().iter().enumerate().map(index).collect()
    }
}

/// The elements of a region, which has an extent in one dimension, as a vector.
pub(super) fn region_as_vector(source: &Var, region: &[Range]) -> Result<Expr> {
    prim::load(
        source,
        region
            .iter()
            .map(|range| lanes(range.begin.clone(), prim::index(1), range.extent.clone()))
            .collect::<Result<_>>()?,
    )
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

fn from_iters(arguments: &mut Arguments) -> Result<Layout> {
    let in_memory = |axis: &Value| {
        if axis.equals(&Value::text("m")) {
            Ok(())
        } else {
            bail!("only layouts along the axis `m` of plain memory are supported")
        }
    };
    let digit = |digit: &Value| match digit.one_or_many() {
        [extent, stride, axis] => in_memory(axis).and(Ok((extent.to()?, stride.to()?))),
        _ => digit.unexpected("a `T.Iter`"),
    };
    let shard = arguments.required::<Value>("shard")?.iterate()?.iter().map(digit).collect::<Result<Vec<_>>>()?;
    arguments.optional::<Vec<Value>>("replica")?.unwrap_or_default().iter().try_for_each(in_memory)?;
    let offset = match arguments.optional("offset")? {
        Some(Value::Dict(items)) => {
            items.pairs().map(|(axis, offset)| in_memory(axis).and(offset.to())).collect::<Result<Vec<_>>>()?.pop()
        }
        _ => None,
    };
    Ok(Layout::strided(shard, offset))
}
