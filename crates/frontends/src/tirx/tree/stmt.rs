//! Statements.

use std::rc::Rc;

use terrace_ir::Result;

use super::reflect::{nodes, record};
use super::{Any, Attributes, Child, Expr, Field, Fields, Loc, Mapper, Range, Var};
use crate::Bulk;
use crate::tirx::{operators, prim, typing};

nodes! {
    /// What a statement is.
    StmtKind {
        /// Statements in order. It is flat: none of them is a sequence.
        Seq = "ir.SeqStmt" { seq: Vec<Stmt> }
        /// Gives `var` its one value, for the rest of the sequence.
        Bind = "ir.Bind" { var: Var, value: Expr }
        /// Computes a value for its effects.
        Evaluate = "ir.Evaluate" { value: Expr }
        /// Writes an element, or a vector of them.
        Store = "ir.TensorStore" { dest: Var, indices: Vec<Expr>, value: Expr }
        /// Runs one of two bodies.
        If = "ir.If" { condition: Expr, then_case: Stmt, else_case: Option<Stmt> }
        /// Counts from `begin` while below `end`.
        For = "ir.For" { var: Var, begin: Expr, end: Expr, step: Expr, kind: ForKind, body: Stmt, annotations: Attributes }
        /// Repeats while a condition holds.
        While = "ir.While" { condition: Expr, body: Stmt }
        /// Leaves the innermost loop.
        Break = "ir.Break" {}
        /// Goes on to its next iteration.
        Continue = "ir.Continue" {}
        /// Leaves the function.
        Return = "ir.Return" { value: Expr }
        /// Stops the run, with a message, unless a condition holds.
        Assert = "ir.AssertStmt" { condition: Expr, error_kind: Expr, message_parts: Vec<Expr> }
        /// A body that an operator gives its meaning to, such as a launch of threads.
        Region = "ir.RegionStmt" { op: Expr, attrs: Attributes, args: Vec<Expr>, body_params: Vec<Var>, body: Stmt, result_vars: Vec<Var> }
        /// A schedulable block of TVM's. `init` runs where every reduction axis is at its start, and sees the `views`.
        Block = "s_tir.SBlock" {
            name_hint: Rc<str>, axes: Vec<Axis>, predicate: Option<Expr>, reads: Vec<Expr>, writes: Vec<Expr>, annotations: Attributes,
            views: Vec<Stmt>, init: Option<Stmt>, body: Stmt,
        }
    }
}

record! {
    /// An axis of a block.
    Axis = "s_tir.IterVar" {
        /// Its variable.
        var: Var,
        /// How the block treats it.
        kind: AxisKind,
        /// The values that it takes.
        dom: Range,
        /// Its value, in terms of the loops outside.
        binding: Expr,
    }
}

macro_rules! enumeration {
    ($(#[$doc:meta])* $name:ident { $($(#[$about:meta])* $variant:ident),* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Debug)]
        pub enum $name { $($(#[$about])* $variant),* }

        impl Field for $name {
            fn reflect(&self) -> Any {
                Any::Count(*self as u32)
            }

            fn restore(any: &Any) -> Result<Self> {
                let number = Option::<u32>::restore(any)?.unwrap_or(0);
                [$(Self::$variant),*].get(number as usize).map_or_else(|| any.unexpected("a known kind"), |kind| Ok(*kind))
            }
        }
    };
}

enumeration! {
    /// How a loop's iterations run.
    ForKind {
        /// One after another.
        Serial,
        /// In any order, or at once.
        Parallel,
        /// As the lanes of vectors.
        Vectorized,
        /// As copies of the body.
        Unrolled
    }
}

enumeration! {
    /// What an axis is for.
    AxisKind {
        /// Its points are independent.
        Spatial,
        /// Its points are combined.
        Reduce,
        /// Its points must keep their order.
        Ordered
    }
}

/// A statement.
#[derive(Clone, Debug)]
pub struct Stmt(Rc<(StmtKind, Loc, Bulk)>);

impl Stmt {
    /// A statement that was written at `loc`.
    ///
    /// # Errors
    /// If it is ill-typed or too large.
    pub fn new(kind: StmtKind, loc: Loc) -> Result<Self> {
        let position = || loc.position();
        typing::check_stmt(&kind).map_err(|error| crate::locate(error, position))?;
        let kind = match kind {
            StmtKind::Seq { seq } => StmtKind::Seq { seq: seq.iter().flat_map(Self::items).cloned().collect() },
            kind => kind,
        };
        let mut bulk = Bulk::from_iter([]);
        kind.children(&mut |child| bulk = bulk.with(child.bulk()));
        let bulk = bulk.check().map_err(|error| crate::locate(error, position))?;
        Ok(Self(Rc::new((kind, loc, bulk))))
    }

    /// Statements in order.
    ///
    /// # Errors
    /// If that is too large.
    pub fn sequence(statements: impl IntoIterator<Item = Self>) -> Result<Self> {
        Self::new(StmtKind::Seq { seq: statements.into_iter().collect() }, Loc::Unknown)
    }

    /// A loop with a step of 1.
    ///
    /// # Errors
    /// If it is ill-typed or too large.
    pub fn counting(var: Var, [begin, end]: [Expr; 2], kind: ForKind, body: Self, loc: Loc) -> Result<Self> {
        let (step, body) = (prim::int(var.dtype(), 1)?, Self::sequence([body])?);
        Self::new(StmtKind::For { var, begin, end, step, kind, body, annotations: Attributes::default() }, loc)
    }

    /// The allocation of a tensor.
    ///
    /// # Errors
    /// If the variable is not one.
    pub fn allocation(tensor: &Var, loc: &Loc) -> Result<Self> {
        let value = prim::typed_call(operators::ALLOC_TENSOR.expr(), [], tensor.ty().clone())?;
        Self::new(StmtKind::Bind { var: tensor.clone(), value }, loc.clone())
    }

    /// A body that runs if a condition holds.
    ///
    /// # Errors
    /// If it is ill-typed or too large.
    pub fn when(condition: Expr, body: Self, loc: Loc) -> Result<Self> {
        match condition.as_int() {
            Some(1) => Ok(body),
            _ => Self::new(StmtKind::If { condition, then_case: Self::sequence([body])?, else_case: None }, loc),
        }
    }

    /// Another statement in this one's place.
    ///
    /// # Errors
    /// If it is ill-typed or too large.
    pub fn with(&self, kind: StmtKind) -> Result<Self> {
        Self::new(kind, self.loc().clone())
    }

    /// What it is.
    pub fn kind(&self) -> &StmtKind {
        &self.0.0
    }

    /// Where it was written.
    pub fn loc(&self) -> &Loc {
        &self.0.1
    }

    /// The statements of a sequence, or else this one.
    pub fn items(&self) -> &[Self] {
        if let StmtKind::Seq { seq } = self.kind() { seq } else { std::slice::from_ref(self) }
    }

    /// The variables that it defines itself.
    pub fn definitions(&self) -> Vec<Var> {
        match self.kind() {
            StmtKind::Bind { var, .. } | StmtKind::For { var, .. } => vec![var.clone()],
            StmtKind::Region { body_params, result_vars, .. } => [&body_params[..], result_vars].concat(),
            StmtKind::Block { axes, .. } => axes.iter().map(|axis| axis.var.clone()).collect(),
            _ => Vec::new(),
        }
    }

    /// Gives an error this statement's place, unless it has one.
    pub(crate) fn blame(&self, error: terrace_ir::Error) -> terrace_ir::Error {
        crate::locate(error, || self.loc().position())
    }

    pub(crate) fn bulk(&self) -> Bulk {
        self.0.2
    }

    pub(super) fn node(&self) -> (&'static str, Fields) {
        let (key, mut fields) = self.kind().fields();
        if let (StmtKind::For { annotations, .. } | StmtKind::Block { annotations, .. }, Some(field)) =
            (self.kind(), fields.iter_mut().find(|(name, _)| *name == "annotations"))
        {
            field.1 = annotations.as_map();
        }
        (key, [("loc", self.loc().reflect())].into_iter().chain(fields).collect())
    }

    pub(super) fn make(key: &str, fields: &Fields) -> Option<Result<Self>> {
        Some(StmtKind::from_fields(key, fields).transpose()?.and_then(|kind| Self::new(kind, fields.get("loc")?)))
    }
}

impl Field for Stmt {
    fn reflect(&self) -> Any {
        Any::Stmt(self.clone())
    }

    fn restore(any: &Any) -> Result<Self> {
        if let Any::Stmt(stmt) = any { Ok(stmt.clone()) } else { any.unexpected("a statement") }
    }

    fn children<'a>(&'a self, visit: &mut dyn FnMut(Child<'a>)) {
        visit(Child::Stmt(self));
    }

    fn map(&self, mapper: &mut dyn Mapper) -> Result<Self> {
        mapper.stmt(self).map_err(|error| self.blame(error))
    }
}
