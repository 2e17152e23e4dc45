//! Searching and rewriting trees.

use terrace_ir::{HashMap, Result};

use super::{Expr, ExprKind, Field, Stmt, StmtKind, Type, Var};
use crate::Bulk;

/// A node that is directly inside another.
#[derive(Clone, Copy)]
pub enum Child<'a> {
    /// An expression.
    Expr(&'a Expr),
    /// A statement.
    Stmt(&'a Stmt),
}

impl<'a> Child<'a> {
    /// It, if it is an expression.
    pub fn as_expr(self) -> Option<&'a Expr> {
        if let Self::Expr(expr) = self { Some(expr) } else { None }
    }

    /// Shows `visit` the nodes that are directly inside this one.
    pub fn children(self, visit: &mut dyn FnMut(Self)) {
        match self {
            Self::Expr(expr) => expr.kind().children(visit),
            Self::Stmt(stmt) => stmt.kind().children(visit),
        }
    }

    /// Shows `visit` every expression in it, each before its parts.
    pub fn for_each_expr(self, visit: &mut dyn FnMut(&'a Expr)) {
        if let Self::Expr(expr) = self {
            visit(expr);
        }
        self.children(&mut |child| child.for_each_expr(visit));
    }

    /// Whether some expression in it passes a test.
    pub fn any_expr(self, test: &mut dyn FnMut(&'a Expr) -> bool) -> bool {
        let mut found = matches!(self, Self::Expr(expr) if test(expr));
        self.children(&mut |child| found = found || child.any_expr(test));
        found
    }

    pub(super) fn bulk(self) -> Bulk {
        match self {
            Self::Expr(expr) => expr.bulk(),
            Self::Stmt(stmt) => stmt.bulk(),
        }
    }
}

/// Replaces nodes. To go on into one, it calls [`Expr::map_children`] or [`Stmt::map_children`].
pub trait Mapper {
    /// What an expression becomes.
    ///
    /// # Errors
    /// Any, which ends the rewriting.
    fn expr(&mut self, expr: &Expr) -> Result<Expr>;

    /// What a statement becomes.
    ///
    /// # Errors
    /// Any, which ends the rewriting.
    fn stmt(&mut self, stmt: &Stmt) -> Result<Stmt>;
}

impl Expr {
    /// Whether it or some part of it passes a test.
    pub fn any(&self, mut test: impl FnMut(&Self) -> bool) -> bool {
        Child::Expr(self).any_expr(&mut test)
    }

    /// Whether it has the same value wherever its variables do, and no effect.
    pub fn is_pure(&self) -> bool {
        !self.any(|expr| match expr.kind() {
            ExprKind::Load { .. } => true,
            ExprKind::Call { op, .. } => !op.as_operator().is_some_and(|operator| operator.is_pure),
            _ => false,
        })
    }

    /// It with each of its parts replaced.
    ///
    /// # Errors
    /// If the mapper fails, or the result is ill-typed.
    pub fn map_children(&self, mapper: &mut dyn Mapper) -> Result<Self> {
        if self.bulk().size == 1 {
            return Ok(self.clone());
        }
        Ok(Self::new(self.kind().map(mapper)?, self.ty().map(mapper)?)?.at(self.loc()))
    }

    /// It with every expression in it replaced, each after its parts.
    ///
    /// # Errors
    /// The first that `change` gives.
    pub fn map_parts(&self, change: &mut dyn FnMut(Self) -> Result<Self>) -> Result<Self> {
        Exprs(change).expr(self)
    }
}

impl Stmt {
    /// Whether it or some statement in it passes a test.
    pub fn any(&self, test: &mut dyn FnMut(&Self) -> bool) -> bool {
        let mut found = test(self);
        self.kind().children(&mut |child| found = found || matches!(child, Child::Stmt(inner) if inner.any(test)));
        found
    }

    /// Shows `visit` it and every statement in it, each before those that it holds.
    pub fn for_each<'s>(&'s self, visit: &mut dyn FnMut(&'s Self)) {
        visit(self);
        self.kind().children(&mut |child| {
            if let Child::Stmt(inner) = child {
                inner.for_each(visit);
            }
        });
    }

    /// Whether it has a `break` or a `continue` for a loop around it.
    pub fn leaves_loop(&self) -> bool {
        let mut found = matches!(self.kind(), StmtKind::Break {} | StmtKind::Continue {});
        if !matches!(self.kind(), StmtKind::For { .. } | StmtKind::While { .. }) {
            self.kind()
                .children(&mut |child| found = found || matches!(child, Child::Stmt(inner) if inner.leaves_loop()));
        }
        found
    }

    /// Whether some expression in it passes a test.
    pub fn any_expr(&self, mut test: impl FnMut(&Expr) -> bool) -> bool {
        Child::Stmt(self).any_expr(&mut test)
    }

    /// It with each of its parts replaced.
    ///
    /// # Errors
    /// If the mapper fails, or the result is ill-typed.
    pub fn map_children(&self, mapper: &mut dyn Mapper) -> Result<Self> {
        self.with(self.kind().map(mapper)?)
    }

    /// It with the statements that are directly inside it replaced.
    ///
    /// # Errors
    /// The first that `change` gives.
    pub fn map_bodies(&self, change: &mut dyn FnMut(&Self) -> Result<Self>) -> Result<Self> {
        struct Bodies<'f>(&'f mut dyn FnMut(&Stmt) -> Result<Stmt>);
        impl Mapper for Bodies<'_> {
            fn expr(&mut self, expr: &Expr) -> Result<Expr> {
                Ok(expr.clone())
            }

            fn stmt(&mut self, stmt: &Stmt) -> Result<Stmt> {
                self.0(stmt)
            }
        }
        self.map_children(&mut Bodies(change))
    }

    /// It with every expression replaced, each after its parts.
    ///
    /// # Errors
    /// The first that `change` gives.
    pub fn map_exprs(&self, change: &mut dyn FnMut(Expr) -> Result<Expr>) -> Result<Self> {
        self.map_children(&mut Exprs(change))
    }
}

struct Exprs<'f>(&'f mut dyn FnMut(Expr) -> Result<Expr>);

impl Mapper for Exprs<'_> {
    fn expr(&mut self, expr: &Expr) -> Result<Expr> {
        expr.map_children(self).and_then(&mut self.0).map_err(|error| crate::locate(error, || expr.loc().position()))
    }

    fn stmt(&mut self, stmt: &Stmt) -> Result<Stmt> {
        stmt.map_children(self)
    }
}

/// Replaces variables, and folds what then becomes constant. Whatever a tree defines gets a new variable,
/// so the result can stand beside the original.
#[derive(Default)]
pub struct Substitution(pub HashMap<Var, Expr>);

impl Substitution {
    /// The substitution of one variable.
    pub fn of(var: &Var, value: Expr) -> Self {
        Self([(var.clone(), value)].into_iter().collect())
    }

    fn renew(&mut self, vars: &[Var]) -> Result {
        for var in vars {
            let ty: Type = var.ty().map(self)?;
            self.0.insert(var.clone(), Var::new(var.name(), ty).at(var.loc()).expr());
        }
        Ok(())
    }
}

impl Mapper for Substitution {
    fn expr(&mut self, expr: &Expr) -> Result<Expr> {
        match expr.kind() {
            ExprKind::Var { .. } => return Ok(expr.as_var().and_then(|var| self.0.get(&var)).unwrap_or(expr).clone()),
            ExprKind::Let { var, .. } => self.renew(std::slice::from_ref(var))?,
            ExprKind::Lambda { vars, .. } => self.renew(vars)?,
            _ => {}
        }
        expr.map_children(self).map(crate::tirx::fold::integers)
    }

    fn stmt(&mut self, stmt: &Stmt) -> Result<Stmt> {
        self.renew(&stmt.definitions())?;
        stmt.map_children(self)
    }
}
