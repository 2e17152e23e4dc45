//! TVM's schedulable blocks: their axes, and what else their first lines say about them.

use std::rc::Rc;

use terrace_ir::{Diagnostic, Result, counted};

use super::objects::expr;
use super::{Arguments, Body, Reader, Unfinished, Value};
use crate::bail;
use crate::python::Text;
use crate::tirx::prim;
use crate::tirx::tree::{Attributes, Axis, AxisKind, Expr, Loc, Range, Stmt, StmtKind, Type, Var};

/// What has been said of the block that is being read.
#[derive(Default)]
pub struct Header {
    pub axes: Vec<Axis>,
    predicate: Option<Expr>,
    reads: Vec<Expr>,
    writes: Vec<Expr>,
    annotations: Attributes,
    init: Option<Stmt>,
}

impl Unfinished {
    /// The axis of an enclosing block that has this variable.
    pub(super) fn axis(&self, var: &Var) -> Option<&Axis> {
        self.bodies.iter().flat_map(|body| &body.block).flat_map(|header| &header.axes).find(|axis| axis.var == *var)
    }
}

impl<'a, 'r> Reader<'a, 'r> {
    pub(super) fn block(
        &mut self,
        name_hint: Rc<str>,
        loc: Loc,
        inside: impl FnOnce(&mut Self) -> Result,
    ) -> Result<Stmt> {
        let Body { statements: mut views, block, .. } =
            self.nested_in(Body { block: Some(Header::default()), ..Body::default() }, inside)?;
        let Header { axes, predicate, reads, writes, annotations, init } = block.unwrap_or_default();
        let is_view =
            |stmt: &&Stmt| matches!(stmt.kind(), StmtKind::Bind { var, .. } if !matches!(var.ty(), Type::Prim(_)));
        let body = Stmt::sequence(views.split_off(views.iter().take_while(is_view).count()))?;
        Stmt::new(StmtKind::Block { name_hint, axes, predicate, reads, writes, annotations, views, init, body }, loc)
    }

    pub(super) fn set_init(&mut self, init: Stmt) -> Result {
        if self.header()?.init.replace(init).is_some() {
            bail!("a block has only one `T.init`");
        }
        Ok(())
    }

    fn header(&mut self) -> Result<&mut Header> {
        self.body()?.block.as_mut().ok_or_else(|| Diagnostic::error("this belongs directly inside `with T.sblock(…):`"))
    }

    /// Calls a function of the vocabulary, if it is about the enclosing block.
    pub(super) fn describe_block(
        &mut self,
        name: &str,
        arguments: &mut Arguments<'a, 'r>,
    ) -> Result<Option<Value<'a, 'r>>> {
        let is_root = self.library.function.as_ref().is_some_and(|own| own.bodies.len() == 1);
        match name {
            "reads" | "writes" | "block_attr" | "sblock_attr" if is_root => arguments.clear(),
            "reads" => self.header()?.reads = arguments.rest::<Vec<Expr>>()?.concat(),
            "writes" => self.header()?.writes = arguments.rest::<Vec<Expr>>()?.concat(),
            "block_attr" | "sblock_attr" => {
                self.header()?.annotations.0.extend(arguments.required::<Attributes>("attrs")?.0)
            }
            "where" => {
                let predicate: Expr = arguments.required("predicate")?;
                self.header()?.predicate =
                    Some(predicate.as_int().map_or(predicate, |value| prim::boolean(value != 0)));
            }
            "axis.remap" => {
                arguments.ignore(&["dtype"]);
                return self.remap(&arguments.required("kinds")?, arguments.required("bindings")?).map(Some);
            }
            _ if let Some(kind) = name.strip_prefix("axis.") => {
                let dom = match &arguments.required::<Vec<Expr>>("dom")?[..] {
                    [extent] => [prim::index(0), extent.clone()],
                    [begin, end] => [begin.clone(), prim::sub(end.clone(), begin.clone())?],
                    _ => bail!("an axis has an extent, or a beginning and an end"),
                };
                arguments.ignore(&["dtype"]);
                return self.axis(kind, dom, arguments.required("binding")?).map(Some);
            }
            _ => return Ok(None),
        }
        Ok(Some(Value::None))
    }

    fn remap(&mut self, kinds: &Text, bindings: Vec<Var>) -> Result<Value<'a, 'r>> {
        if kinds.chars().count() != bindings.len() {
            bail!("this needs {}, one for each letter", counted(kinds.chars().count(), "loop variable"));
        }
        let mut axes = Vec::new();
        for (kind, var) in kinds.chars().zip(bindings) {
            let function = self.unfinished()?;
            let of_axis = function.axis(&var).map(|axis| [axis.dom.begin.clone(), axis.dom.extent.clone()]);
            let Some(dom) = function.ranges.get(&var).cloned().or(of_axis) else {
                bail!("`{}` is not the variable of a loop or an axis", var.name())
            };
            axes.push(self.axis(&kind.to_string(), dom, var.expr())?);
        }
        if axes.len() == 1 { Ok(axes.remove(0)) } else { Value::tuple(axes) }
    }

    fn axis(&mut self, kind: &str, [begin, extent]: [Expr; 2], binding: Expr) -> Result<Value<'a, 'r>> {
        let kind = match kind {
            "S" | "spatial" => AxisKind::Spatial,
            "R" | "reduce" => AxisKind::Reduce,
            "scan" | "opaque" => AxisKind::Ordered,
            _ => bail!("there is no axis `{kind}`: there are `spatial` (`S`), `reduce` (`R`), `scan` and `opaque`"),
        };
        if let Some(other) = [&begin, &extent, &binding].into_iter().find(|part| !part.dtype().is_integer()) {
            bail!("an axis counts in integers, not in {}", other.ty());
        }
        let dtype = prim::promoted(extent.dtype(), binding.dtype());
        let (var, loc) = (Var::new("", dtype), self.loc(self.call_range));
        let dom = Range { begin: prim::cast(begin, dtype)?, extent: prim::cast(extent, dtype)?, loc };
        self.header()?.axes.push(Axis { var: var.clone(), kind, dom, binding: prim::cast(binding, dtype)? });
        Ok(expr(var.expr()))
    }
}
