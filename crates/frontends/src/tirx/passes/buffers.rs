//! A schedule declares each cache at the top, as large as the tensor that it caches. As TVM does, this moves it into the
//! innermost loop that holds all its uses, and shrinks it to what one iteration touches.
//!
//! ```text
//! C_local = alloc((64, 64))                   for i_0 in range(8):
//! for i_0 in range(8):                 =>         C_local = alloc((8, 64))
//!     … C_local[i_0 * 8 + i_1, j] …               … C_local[i_1, j] …
//! ```

use num_integer::Integer;
use terrace_ir::{HashMap, Result};

use super::blocks::Facts;
use super::{Launch, allocated, mentions};
use crate::tirx::linear::Linear;
use crate::tirx::tree::{BinaryOp, Child, Expr, ExprKind, ForKind, Mapper, Stmt, StmtKind, TensorType, Var};
use crate::tirx::{operators, prim};

/// Marks the allocation of a block's buffer.
pub const PLACEABLE: &str = "s_tir.block_buffer";

pub(super) fn is_placeable(stmt: &Stmt) -> bool {
    let StmtKind::Bind { value, .. } = stmt.kind() else { return false };
    matches!(value.kind(), ExprKind::Call { attrs: Some(attrs), .. } if attrs.get(PLACEABLE).is_some())
}

pub(super) fn place_buffers(stmt: &Stmt, facts: &Facts) -> Result<Stmt> {
    let stmt = stmt.map_bodies(&mut |inner| place_buffers(inner, facts))?;
    let (sites, others): (Vec<_>, Vec<_>) = stmt.items().iter().enumerate().partition(|(_, item)| is_placeable(item));
    let buffers: Vec<_> = sites.into_iter().filter_map(|(position, site)| Some((position, allocated(site)?))).collect();
    let (StmtKind::Seq { seq }, false) = (stmt.kind(), buffers.is_empty()) else { return Ok(stmt.clone()) };
    let mut users: HashMap<Var, Vec<usize>> = buffers.iter().map(|&(_, buffer)| (buffer.clone(), Vec::new())).collect();
    for (position, item) in others {
        Child::Stmt(item).for_each_expr(&mut |expr| {
            if let Some(all) = expr.as_var().and_then(|var| users.get_mut(&var))
                && all.last() != Some(&position)
            {
                all.push(position);
            }
        });
    }
    let mut items = seq.clone();
    for (position, buffer) in buffers {
        items[position] = Stmt::allocation(buffer, seq[position].loc())?;
        if let ([user], false) = (&users[buffer][..], facts.opaque.contains(buffer))
            && let Some(changed) =
                (Buffer { var: buffer, site: &seq[position], facts }).sink_into(&items[*user], false)?
        {
            (items[position], items[*user]) = (Stmt::sequence([])?, changed);
        }
    }
    Stmt::sequence(items)
}

struct Buffer<'b> {
    var: &'b Var,
    site: &'b Stmt,
    facts: &'b Facts,
}

impl Buffer<'_> {
    /// The one statement that uses the buffer, with the buffer inside it, if that is allowed and gains something.
    fn sink_into(&self, user: &Stmt, is_private: bool) -> Result<Option<Stmt>> {
        let (counter, body, is_parallel) = match (user.kind(), Launch::of(user)) {
            (_, Some(launch)) if launch.is_in_block() && self.var.tensor_type()?.scope.is_shared() => return Ok(None),
            (_, Some(launch)) => (launch.var, launch.body, true),
            (StmtKind::For { var, body, kind, .. }, _) if *kind != ForKind::Vectorized => {
                (var, body, *kind == ForKind::Parallel)
            }
            _ => return Ok(None),
        };
        let mut is_in_header = false;
        Child::Stmt(user).children(&mut |child| {
            is_in_header |= matches!(child, Child::Expr(expr) if expr.any(|part| part.is(self.var)))
        });
        if is_in_header || self.facts.carried.get(self.var).is_some_and(|loops| loops.contains(counter)) {
            return Ok(None);
        }
        let (mut items, is_private) = (body.items().to_vec(), is_private || is_parallel);
        let users: Vec<_> = (0..items.len()).filter(|&position| mentions(&items[position], self.var)).collect();
        let deeper = if let [only] = users[..] { self.sink_into(&items[only], is_private)? } else { None };
        let changed = match deeper {
            Some(changed) => {
                items[users[0]] = changed;
                Stmt::sequence(items)?
            }
            None => match self.compacted(body)? {
                Some(changed) => changed,
                None if is_private => Stmt::sequence([Stmt::allocation(self.var, self.site.loc())?, body.clone()])?,
                None => return Ok(None),
            },
        };
        user.map_bodies(&mut |_| Ok(changed.clone())).map(Some)
    }

    /// A body that allocates only the part of the buffer that it touches, if that is less than the whole.
    fn compacted(&self, body: &Stmt) -> Result<Option<Stmt>> {
        let ty = self.var.tensor_type()?;
        let mut reach = Reach { buffer: self.var, inner: HashMap::default(), accesses: Vec::new(), uses: 0 };
        reach.visit(Child::Stmt(body));
        if reach.uses != reach.accesses.len() || ty.layout.is_some() {
            return Ok(None);
        }
        let (mut shape, mut origins) = (ty.shape.clone(), Vec::new());
        for (axis, size) in shape.iter_mut().enumerate() {
            let window = reach.window(axis)?.filter(|(_, extent)| size.as_int().is_none_or(|size| *extent < size));
            if let Some((_, extent)) = window {
                *size = prim::int(size.dtype(), extent)?;
            }
            origins.push(window.map(|(origin, _)| origin));
        }
        if origins.iter().all(Option::is_none) {
            return Ok(None);
        }
        let small = Var::new(self.var.name(), TensorType { shape, ..ty.clone() }).at(self.var.loc());
        let mut shift = |indices: &[Expr]| {
            let moved = |(index, origin): (&Expr, &Option<Expr>)| {
                origin.clone().map_or(Ok(index.clone()), |origin| Linear::simplify(&prim::sub(index.clone(), origin)?))
            };
            indices.iter().zip(&origins).map(moved).collect()
        };
        let body = Redirection { from: self.var, to: &small, indices: &mut shift }.stmt(body)?;
        Stmt::sequence([Stmt::allocation(&small, self.site.loc())?, body]).map(Some)
    }
}

/// The accesses of a buffer within a body.
struct Reach<'s> {
    buffer: &'s Var,
    /// The variables that the body defines, with their least and greatest values where those are known.
    inner: HashMap<Var, Option<[i128; 2]>>,
    accesses: Vec<&'s [Expr]>,
    uses: usize,
}

impl<'s> Reach<'s> {
    fn visit(&mut self, node: Child<'s>) {
        match node {
            Child::Stmt(stmt) => {
                let range = match (stmt.kind(), Launch::of(stmt)) {
                    (StmtKind::For { begin, end, .. }, _) => {
                        self.interval(begin).zip(self.interval(end)).map(|([least, _], [_, end])| [least, end - 1])
                    }
                    (_, launch) => launch.and_then(|launch| Some([0, launch.extent.as_int()? - 1])),
                };
                self.inner.extend(
                    stmt.definitions().into_iter().map(|var| (var, range.filter(|[least, most]| least <= most))),
                );
                if let StmtKind::Store { dest, indices, .. } = stmt.kind() {
                    self.accesses.extend((dest == self.buffer).then_some(&indices[..]));
                }
            }
            Child::Expr(expr) => match expr.kind() {
                ExprKind::Load { source, indices } if source == self.buffer => self.accesses.push(indices),
                ExprKind::Let { var, .. } => _ = self.inner.insert(var.clone(), None),
                _ => self.uses += usize::from(expr.is(self.buffer)),
            },
        }
        node.children(&mut |child| self.visit(child));
    }

    /// The first index and the number of them, if every access is at a bounded distance from one origin.
    fn window(&self, axis: usize) -> Result<Option<(Expr, i128)>> {
        let (mut origin, mut span) = (None::<Expr>, [i128::MAX, i128::MIN]);
        for index in self.accesses.iter().map(|indices| &indices[axis]) {
            let Linear { terms, constant } = Linear::of(index);
            let is_outer = |(term, _): &(Expr, i128)| {
                term.is_pure() && !term.any(|part| part.as_var().is_some_and(|var| self.inner.contains_key(&var)))
            };
            let (outer, terms) = terms.into_iter().partition(is_outer);
            if !index.dtype().is_index() {
                return Ok(None);
            }
            let outer = Linear { terms: outer, constant: 0 }.expr(index.dtype())?;
            match self.interval(&Linear { terms, constant }.expr(index.dtype())?) {
                Some([least, most]) if Linear::difference(origin.get_or_insert(outer.clone()), &outer) == Some(0) => {
                    span = [span[0].min(least), span[1].max(most)]
                }
                _ => return Ok(None),
            }
        }
        origin
            .map(|origin| Ok((prim::add(origin.clone(), prim::int(origin.dtype(), span[0])?)?, span[1] - span[0] + 1)))
            .transpose()
    }

    fn interval(&self, expr: &Expr) -> Option<[i128; 2]> {
        let (op, a, b) = match expr.kind() {
            &ExprKind::Int { value } => return Some([value; 2]),
            ExprKind::Var { .. } => return *self.inner.get(&expr.as_var()?)?,
            ExprKind::Cast { value } if expr.dtype().is_index() => return self.interval(value),
            ExprKind::Binary { op: BinaryOp::FloorMod, b, .. } => {
                return b.as_int().filter(|&by| by > 0).map(|by| [0, by - 1]);
            }
            ExprKind::Binary { op, a, b } => (*op, self.interval(a)?, self.interval(b)?),
            _ => return None,
        };
        let apply = |x: i128, y: i128| match op {
            BinaryOp::Add => Some(x + y),
            BinaryOp::Sub => Some(x - y),
            BinaryOp::Mul => x.checked_mul(y),
            BinaryOp::FloorDiv if b[0] > 0 => Some(Integer::div_floor(&x, &y)),
            BinaryOp::Min => Some(x.min(y)),
            BinaryOp::Max => Some(x.max(y)),
            _ => None,
        };
        let corners = [apply(a[0], b[0])?, apply(a[0], b[1])?, apply(a[1], b[0])?, apply(a[1], b[1])?];
        Some([*corners.iter().min()?, *corners.iter().max()?])
            .filter(|ends| ends.iter().all(|&end| i32::try_from(end).is_ok()))
    }
}

/// Sends the accesses of one tensor to another.
pub(super) struct Redirection<'r> {
    pub from: &'r Var,
    pub to: &'r Var,
    pub indices: &'r mut dyn FnMut(&[Expr]) -> Result<Vec<Expr>>,
}

impl Redirection<'_> {
    fn moved(&mut self, indices: &[Expr]) -> Result<Vec<Expr>> {
        let indices = indices.iter().map(|index| self.expr(index)).collect::<Result<Vec<_>>>()?;
        (self.indices)(&indices)
    }
}

impl Mapper for Redirection<'_> {
    fn expr(&mut self, expr: &Expr) -> Result<Expr> {
        match expr.kind() {
            ExprKind::Load { source, indices } if source == self.from => {
                Ok(prim::load(self.to, self.moved(indices)?)?.at(expr.loc()))
            }
            _ if expr.as_call_of(&operators::TENSOR_DATA_PTR).is_some_and(|args| args[0].is(self.from)) => {
                let first = self.moved(&vec![prim::index(0); self.from.tensor_type()?.shape.len()])?;
                prim::call(&operators::ADDRESS_OF, [prim::load(self.to, first)?])
            }
            _ => expr.map_children(self),
        }
    }

    fn stmt(&mut self, stmt: &Stmt) -> Result<Stmt> {
        match stmt.kind() {
            StmtKind::Store { dest, indices, value } if dest == self.from => stmt.with(StmtKind::Store {
                dest: self.to.clone(),
                indices: self.moved(indices)?,
                value: self.expr(value)?,
            }),
            _ => stmt.map_children(self),
        }
    }
}
