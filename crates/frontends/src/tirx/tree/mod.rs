//! The typed tree. Nodes never change and are shared freely; two variables are the same only if they are one node.

mod dtype;
mod expr;
mod location;
mod module;
mod names;
mod reflect;
mod stmt;
mod target;
mod types;
mod walk;

pub use self::dtype::{Dtype, Scalar};
pub use self::expr::{BinaryOp, Expr, ExprKind, Range, Var};
pub use self::location::Loc;
pub use self::module::{Function, Module};
pub use self::names::NameSupply;
pub use self::reflect::{Any, Attributes, Field, Fields, make_node};
pub use self::stmt::{Axis, AxisKind, ForKind, Stmt, StmtKind};
pub use self::target::Target;
pub use self::types::{Iter, Layout, Scope, TensorType, Type};
pub use self::walk::{Child, Mapper, Substitution};
