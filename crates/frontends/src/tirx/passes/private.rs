//! Each thread has its own copy of a `local` tensor, even of one that is allocated outside its launch, as TVM's passes leave them.

use terrace_ir::Result;

use super::buffers::Redirection;
use super::{Launch, allocated, mentions};
use crate::tirx::tree::{Child, Dtype, Expr, ExprKind, Mapper, Stmt, StmtKind, TensorType, Var};

/// The `local` tensor that a statement allocates.
fn local(stmt: &Stmt) -> Option<&Var> {
    allocated(stmt).filter(|tensor| tensor.tensor_type().is_ok_and(|ty| &*ty.scope.0 == "local"))
}

/// Whether a sequence allocates a `local` tensor, and then launches threads.
pub(super) fn has_locals_outside(stmt: &Stmt) -> bool {
    let mut later = stmt.items().iter().skip_while(|item| local(item).is_none());
    later.any(|item| item.any(&mut |inner| Launch::of(inner).is_some()))
}

/// Moves each such tensor into the one launch that uses it, or else gives it a dimension for the threads that would collide in it.
pub(super) fn privatize(stmt: &Stmt) -> Result<Stmt> {
    if !has_locals_outside(stmt) {
        return stmt.map_bodies(&mut privatize);
    }
    let mut items = stmt.items().to_vec();
    for position in (0..items.len()).rev() {
        let (site, later) = items[position..].split_first_mut().expect("the position is of an item");
        let Some(mut tensor) = local(site).cloned() else { continue };
        if sink(site, later)? {
            continue;
        }
        let mut users: Vec<_> = later.iter_mut().filter(|item| mentions(item, &tensor)).collect();
        for thread in ["threadIdx.x", "threadIdx.y", "threadIdx.z"] {
            let mut uses = Uses { tensor: &tensor, thread, extent: None, collide: false, are_inside: true };
            users.iter().for_each(|user| uses.visit(user));
            let Some(extent) = uses.extent.filter(|_| uses.collide && uses.are_inside) else { continue };
            let ty = tensor.tensor_type()?;
            let shape = [extent].into_iter().chain(ty.shape.iter().cloned()).collect();
            let all = Var::new(tensor.name(), TensorType { shape, layout: None, ..ty.clone() }).at(tensor.loc());
            for user in &mut users {
                **user = redirect(user, thread, [&tensor, &all])?;
            }
            (*site, tensor) = (Stmt::allocation(&all, site.loc())?, all);
        }
    }
    Stmt::sequence(items)?.map_bodies(&mut privatize)
}

/// Moves an allocation, with the pointers and the views that are made of it, into the launch that alone uses them.
fn sink(site: &mut Stmt, later: &mut [Stmt]) -> Result<bool> {
    let (mut names, mut moved, mut users) = (site.definitions(), vec![site], Vec::new());
    for item in later {
        match item.kind() {
            _ if !names.iter().any(|name| mentions(item, name)) => {}
            StmtKind::Bind { var, value } if users.is_empty() && value.is_pure() && var.dtype() == Dtype::VOID => {
                names.push(var.clone());
                moved.push(item);
            }
            _ => users.push(item),
        }
    }
    let [user] = &mut users[..] else { return Ok(false) };
    if !Launch::of(user).is_some_and(|launch| launch.extent.is_pure()) {
        return Ok(false);
    }
    let nothing = Stmt::sequence([])?;
    let moved: Vec<_> = moved.into_iter().map(|item| std::mem::replace(item, nothing.clone())).collect();
    **user = user.map_bodies(&mut |body| Stmt::sequence(moved.iter().chain([body]).cloned()))?;
    Ok(true)
}

/// How the threads along one axis use a tensor.
struct Uses<'u> {
    tensor: &'u Var,
    thread: &'u str,
    /// The most of them that are launched.
    extent: Option<Expr>,
    /// Whether they write an element that does not depend on which they are.
    collide: bool,
    /// Whether every use is of an element, by one of a constant number of them.
    are_inside: bool,
}

impl Uses<'_> {
    fn visit(&mut self, stmt: &Stmt) {
        let Some(launch) =
            Launch::of(stmt).filter(|launch| launch.thread == self.thread && mentions(stmt, self.tensor))
        else {
            return Child::Stmt(stmt).children(&mut |child| match child {
                Child::Stmt(inner) => self.visit(inner),
                Child::Expr(expr) => self.are_inside &= !expr.any(|part| part.is(self.tensor)),
            });
        };
        if self.extent.as_ref().and_then(Expr::as_int) < launch.extent.as_int() {
            self.extent = Some(launch.extent.clone());
        }
        let is_pointer =
            |expr: &Expr| expr.as_intrinsic().is_some_and(|(_, args)| args.iter().any(|arg| arg.is(self.tensor)));
        self.are_inside &= launch.extent.as_int().is_some() && !stmt.any_expr(is_pointer);
        let is_common = |tensor: &Var, indices: &[Expr]| {
            tensor == self.tensor && !indices.iter().any(|index| index.any(|part| part.is(launch.var)))
        };
        self.collide |= stmt.any(&mut |inner| match inner.kind() {
            StmtKind::Store { dest, indices, .. } => is_common(dest, indices),
            // An effect, such as a reduction, may write the element that it is given.
            StmtKind::Evaluate { value } => value
                .any(|part| matches!(part.kind(), ExprKind::Load { source, indices } if is_common(source, indices))),
            _ => false,
        });
    }
}

fn redirect(stmt: &Stmt, thread: &str, [from, to]: [&Var; 2]) -> Result<Stmt> {
    match Launch::of(stmt).filter(|launch| launch.thread == thread) {
        Some(launch) => {
            Redirection { from, to, indices: &mut |own| Ok([&[launch.var.expr()], own].concat()) }.stmt(stmt)
        }
        None => stmt.map_bodies(&mut |inner| redirect(inner, thread, [from, to])),
    }
}
