//! Tensors: their types, their allocations, and the views that are declared or matched.

use terrace_ir::{Result, counted};

use super::objects::{Object, expr};
use super::{Arguments, Reader, Syntax, Unfinished, Value};
use crate::bail;
use crate::python::Text;
use crate::tirx::passes::PLACEABLE;
use crate::tirx::tree::{
    Any, Attributes, Dtype, Expr, ExprKind, Field, Layout, Scope, StmtKind, TensorType, Type, Var,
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
            "local_scalar" | "shared_scalar" | "alloc_scalar" => {
                let dtype = arguments.optional("dtype")?.unwrap_or(Dtype::FLOAT32);
                let (scope, initial) = match name {
                    "local_scalar" => ("local".into(), arguments.optional("init")?),
                    "shared_scalar" => ("shared".into(), None),
                    _ => (arguments.optional::<Text>("scope")?.unwrap_or("global".into()), None),
                };
                let cell = self.allocate("", TensorType::new(vec![prim::index(1)], dtype, &scope), call)?;
                return self.cell(cell, initial.as_ref(), call).map(Some);
            }
            "decl_scalar" => {
                let (dtype, data) = (arguments.required("dtype")?, arguments.required("data")?);
                let ty = TensorType::new(vec![prim::index(1)], dtype, &arguments.required::<Text>("scope")?);
                return Ok(Some(Value::Object(Object::Cell(self.view(data, ty)?))));
            }
            "match_buffer" => {
                let source = arguments.required("param")?;
                self.tensor_type(arguments, "global").and_then(|ty| self.matched(&source, ty))?
            }
            "TileLayout" => return arguments.required("spec").map(Some),
            "Iter" => {
                let [extent, stride, axis] = ["extent", "stride", "axis"].map(|name| arguments.required(name));
                return Value::tuple([extent?, stride?, axis?]).map(Some);
            }
            "TileLayout.from_iters" => {
                return from_iters(arguments).map(|layout| Some(Value::Object(Object::Layout(layout))));
            }
            _ => return Ok(None),
        };
        Ok(Some(expr(tensor.expr())))
    }

    pub(super) fn tensor_type(&mut self, arguments: &mut Arguments<'a, 'r>, scope: &str) -> Result<TensorType> {
        let shape = self.sizes(&arguments.required("shape")?)?;
        let dtype = arguments.optional("dtype")?.unwrap_or(Dtype::FLOAT32);
        let scope = arguments.optional::<Text>("scope")?.map_or(Scope::new(scope), |scope| Scope(scope.text));
        let alignment = arguments.optional::<i64>("align")?.or(arguments.keyword("data_alignment")?);
        let data_alignment = alignment
            .and_then(|bytes| u32::try_from(bytes).ok())
            .filter(|&bytes| bytes > 0)
            .unwrap_or(TensorType::ALIGNMENT);
        let strides = arguments.keyword("strides")?.map_or(Ok(Vec::new()), |strides| self.sizes(&strides))?;
        let offset = arguments.keyword("elem_offset")?.map_or(Ok(Vec::new()), |offset| self.sizes(&offset))?.pop();
        arguments.ignore(&["offset_factor", "buffer_type", "axis_separators", "annotations"]);
        let layout = match arguments.optional("layout")? {
            _ if strides.len() == shape.len() && !strides.is_empty() => {
                Some(Layout::strided(shape.iter().cloned().zip(strides), None))
            }
            _ if !strides.is_empty() => bail!("this needs {}", counted(shape.len(), "stride")),
            Some(Value::Object(Object::Layout(layout))) => Some(layout),
            Some(Value::Text(_)) | None if offset.is_none() => None,
            Some(Value::Text(_)) | None => {
                Some(Layout::strided(shape.iter().cloned().zip(views::row_major(&shape)?), None))
            }
            Some(other) => return other.unexpected("a `T.TileLayout`"),
        };
        let layout = match (layout, offset) {
            (Some(layout), Some(offset)) => Some(views::shifted(&layout, offset)?),
            (layout, _) => layout,
        };
        Ok(TensorType { shape, dtype, scope, data_alignment, layout })
    }

    /// Sizes, of which TVM 0.27 writes some as strings.
    pub(super) fn sizes(&mut self, sizes: &Value<'a, 'r>) -> Result<Vec<Expr>> {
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

    pub(super) fn view_of(&mut self, tensor: &Var, ty: TensorType) -> Result<Var> {
        self.view(prim::call(&operators::TENSOR_DATA_PTR, [tensor.expr()])?, ty)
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
                *param = Var::new("", ty);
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
        let differs =
            |(own, given): (&Expr, &Expr)| own.as_int().zip(given.as_int()).is_some_and(|(own, given)| own != given);
        if ty.shape.iter().zip(&part.shape).any(differs) {
            bail!("this shape is not that of the region");
        }
        self.view_of(tensor, part)
    }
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
    if arguments.optional::<Vec<Value>>("replica")?.is_some_and(|replica| !replica.is_empty()) {
        bail!("a layout with replicas is not supported");
    }
    let offset = match arguments.optional("offset")? {
        Some(Value::Dict(items)) => {
            items.pairs().map(|(axis, offset)| in_memory(axis).and(offset.to())).collect::<Result<Vec<_>>>()?.pop()
        }
        _ => None,
    };
    Ok(Layout::strided(shard, offset))
}
