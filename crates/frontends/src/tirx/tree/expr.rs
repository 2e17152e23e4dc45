//! Expressions. [`prim`](crate::tirx::prim) builds them as scripts do.

use std::cell::OnceCell;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::rc::Rc;

use terrace_ir::Result;

use super::reflect::{nodes, record};
use super::{Any, Attributes, Child, Dtype, Field, Fields, Loc, Mapper, TensorType, Type};
use crate::tirx::operators::Operator;
use crate::tirx::typing;
use crate::{Bulk, bail};

nodes! {
    /// What an expression is.
    ExprKind {
        /// An integer or a Boolean.
        Int = "ir.IntImm" { value: i128 }
        /// A float, with the digits that it was given even if its type has fewer.
        Float = "ir.FloatImm" { value: f64 }
        /// A string.
        String = "ir.StringImm" { value: Rc<str> }
        /// A type, as a value.
        DataType = "ir.DataTypeImm" { value: Dtype }
        /// Any other literal.
        Constant = "ir.GenericConst" { value: Any }
        /// A variable.
        Var = "ir.Var" { name: Rc<str> }
        /// A function of the module.
        Global = "ir.GlobalVar" { name_hint: Rc<str> }
        /// A registered operator.
        Op = "ir.Op" { name: &'static Operator }
        /// An operator on two values of one type.
        Binary = "prim.Binary" { op: BinaryOp, a: Expr, b: Expr }
        /// The opposite of a Boolean.
        Not = "prim.Not" { a: Expr }
        /// An integer with every bit flipped.
        BitwiseNot = "prim.BitwiseNot" { a: Expr }
        /// A number converted to the expression's type.
        Cast = "prim.Cast" { value: Expr }
        /// One of two values, both of which may be computed.
        Select = "prim.Select" { condition: Expr, true_value: Expr, false_value: Expr }
        /// `body`, in which `var` stands for `value`.
        Let = "prim.Let" { var: Var, value: Expr, body: Expr }
        /// The vector `base`, `base + stride` and so on.
        Ramp = "prim.Ramp" { base: Expr, stride: Expr, lanes: Expr }
        /// A vector with one value in every lane.
        Broadcast = "prim.Broadcast" { value: Expr, lanes: Expr }
        /// Chosen lanes of some vectors laid end to end.
        Shuffle = "prim.Shuffle" { vectors: Vec<Expr>, indices: Vec<Expr> }
        /// An element of a tensor, or a vector of them if an index is one.
        Load = "ir.TensorLoad" { source: Var, indices: Vec<Expr> }
        /// A box within a tensor.
        Region = "ir.TensorRegion" { source: Var, region: Vec<Range> }
        /// Several values.
        Tuple = "ir.Tuple" { fields: Vec<Expr> }
        /// One of them.
        TupleItem = "ir.TupleGetItem" { tuple_value: Expr, index: u32 }
        /// A function that is applied while the tree is built.
        Lambda = "ir.LambdaExpr" { vars: Vec<Var>, body: Expr }
        /// A call of an operator or of a function of the module.
        Call = "ir.Call" { op: Expr, args: Vec<Expr>, attrs: Option<Attributes>, ty_args: Vec<Type> }
    }
}

record! {
    /// Consecutive integers.
    Range = "ir.Range" {
        /// The first.
        begin: Expr,
        /// How many there are.
        extent: Expr,
        /// Where it was written.
        loc: Loc,
    }
}

macro_rules! binary_ops {
    ($($name:ident $symbol:literal),*) => {
        /// An operator on two values. `Div` and `Mod` round towards zero.
        #[derive(Clone, Copy, PartialEq, Eq, Debug)]
        pub enum BinaryOp { $(#[doc = concat!("`", $symbol, "`.")] $name),* }

        impl BinaryOp {
            /// The operator with a type key such as `prim.Add`.
            pub fn from_key(key: &str) -> Option<Self> {
                [$(Self::$name),*].into_iter().find(|op| op.key() == key)
            }

            /// Its type key.
            pub fn key(self) -> &'static str {
                [$(concat!("prim.", stringify!($name))),*][self as usize]
            }

            /// How a script writes it.
            pub fn symbol(self) -> &'static str {
                [$($symbol),*][self as usize]
            }
        }
    };
}

binary_ops! {
    Add "+", Sub "-", Mul "*", Div "/", Mod "T.truncmod", FloorDiv "//", FloorMod "%", Min "T.min", Max "T.max", LShift "<<", RShift ">>",
    BitwiseAnd "&", BitwiseOr "|", BitwiseXor "^", EQ "==", NE "!=", LT "<", LE "<=", GT ">", GE ">=", And "and", Or "or"
}

impl BinaryOp {
    /// Whether it compares.
    pub fn is_comparison(self) -> bool {
        matches!(self, Self::EQ | Self::NE | Self::LT | Self::LE | Self::GT | Self::GE)
    }

    /// Whether it divides.
    pub fn is_division(self) -> bool {
        matches!(self, Self::Div | Self::Mod | Self::FloorDiv | Self::FloorMod)
    }

    /// Whether it works on bits.
    pub fn is_bitwise(self) -> bool {
        matches!(self, Self::LShift | Self::RShift | Self::BitwiseAnd | Self::BitwiseOr | Self::BitwiseXor)
    }
}

/// An expression with its type.
#[derive(Clone, Debug)]
pub struct Expr(Rc<Node>);

#[derive(Debug)]
struct Node {
    kind: ExprKind,
    ty: Type,
    loc: OnceCell<Loc>,
    bulk: Bulk,
}

impl Expr {
    /// An expression exactly as it is given. `ty` is used where its parts do not settle its type.
    ///
    /// # Errors
    /// If it is ill-typed or too large.
    pub fn new(kind: ExprKind, ty: impl Into<Type>) -> Result<Self> {
        let ty = typing::of_expr(&kind, ty.into())?;
        let expr = Self::trusted(kind, ty);
        expr.0.bulk.check().map(|_| expr)
    }

    pub(crate) fn trusted(kind: ExprKind, ty: Type) -> Self {
        let mut bulk = Bulk::from_iter([]);
        kind.children(&mut |child| bulk = bulk.with(child.bulk()));
        Self(Rc::new(Node { kind, ty, loc: OnceCell::new(), bulk }))
    }

    /// What it is.
    pub fn kind(&self) -> &ExprKind {
        &self.0.kind
    }

    /// Its type.
    pub fn ty(&self) -> &Type {
        &self.0.ty
    }

    /// Its type if it is a number or a vector, and otherwise `void`.
    pub fn dtype(&self) -> Dtype {
        if let Type::Prim(dtype) = self.0.ty { dtype } else { Dtype::VOID }
    }

    /// Where it was written.
    pub fn loc(&self) -> Loc {
        self.0.loc.get().cloned().unwrap_or_default()
    }

    /// Gives it a location, unless it has one.
    pub fn at(self, loc: Loc) -> Self {
        if !matches!(loc, Loc::Unknown) && !matches!(self.kind(), ExprKind::Global { .. }) {
            _ = self.0.loc.set(loc);
        }
        self
    }

    /// Whether two are one node.
    pub fn is(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }

    /// Its value, if it is an integer or a Boolean literal.
    pub fn as_int(&self) -> Option<i128> {
        if let ExprKind::Int { value } = self.0.kind { Some(value) } else { None }
    }

    /// Its value, if it is a float literal.
    pub fn as_float(&self) -> Option<f64> {
        if let ExprKind::Float { value } = self.0.kind { Some(value) } else { None }
    }

    /// Its value, if it is a string literal.
    pub fn as_str(&self) -> Option<&str> {
        if let ExprKind::String { value } = &self.0.kind { Some(value) } else { None }
    }

    /// It, if it is a variable.
    pub fn as_var(&self) -> Option<Var> {
        matches!(self.0.kind, ExprKind::Var { .. }).then(|| Var(self.clone()))
    }

    /// The operator, if it is one.
    pub fn as_operator(&self) -> Option<&'static Operator> {
        if let ExprKind::Op { name } = self.0.kind { Some(name) } else { None }
    }

    /// The operator and the arguments, if it is a call of one.
    pub fn as_intrinsic(&self) -> Option<(&'static Operator, &[Self])> {
        if let ExprKind::Call { op, args, .. } = &self.0.kind { Some((op.as_operator()?, args)) } else { None }
    }

    /// The arguments, if it is a call of this operator.
    pub fn as_call_of(&self, operator: &Operator) -> Option<&[Self]> {
        self.as_intrinsic().filter(|(own, _)| own.name == operator.name).map(|(_, args)| args)
    }

    /// Its type, if it is a tensor.
    ///
    /// # Errors
    /// If it is not.
    pub fn tensor_type(&self) -> Result<&TensorType> {
        if let Type::Tensor(tensor) = self.ty() { Ok(tensor) } else { bail!("expected a tensor, found {}", self.ty()) }
    }

    pub(crate) fn bulk(&self) -> Bulk {
        self.0.bulk
    }

    pub(super) fn node(&self) -> (&'static str, Fields) {
        let (key, fields) = match self.kind() {
            ExprKind::Binary { op, a, b } => (op.key(), vec![("a", a.reflect()), ("b", b.reflect())]),
            kind => kind.fields(),
        };
        (key, [("loc", self.loc().reflect()), ("ty", self.ty().reflect())].into_iter().chain(fields).collect())
    }

    pub(super) fn make(key: &str, fields: &Fields) -> Option<Result<Self>> {
        let kind = match BinaryOp::from_key(key) {
            Some(op) => fields.get("a").and_then(|a| Ok(ExprKind::Binary { op, a, b: fields.get("b")? })),
            None => ExprKind::from_fields(key, fields).transpose()?,
        };
        Some(kind.and_then(|kind| Ok(Self::new(kind, fields.get::<Type>("ty")?)?.at(fields.get("loc")?))))
    }
}

/// A variable. It is equal only to itself, whatever its name.
#[derive(Clone, Debug)]
pub struct Var(Expr);

impl Var {
    /// A new variable.
    pub fn new(name: &str, ty: impl Into<Type>) -> Self {
        Self(Expr::trusted(ExprKind::Var { name: name.into() }, ty.into()))
    }

    /// Its name.
    pub fn name(&self) -> &str {
        if let ExprKind::Var { name } = self.kind() { name } else { "" }
    }

    /// It as an expression.
    pub fn expr(&self) -> Expr {
        self.0.clone()
    }

    /// Gives it a location, unless it has one.
    pub fn at(self, loc: Loc) -> Self {
        Self(self.0.at(loc))
    }
}

impl Deref for Var {
    type Target = Expr;

    fn deref(&self) -> &Expr {
        &self.0
    }
}

impl PartialEq for Var {
    fn eq(&self, other: &Self) -> bool {
        self.is(other)
    }
}

impl Eq for Var {}

impl Hash for Var {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Rc::as_ptr(&self.0.0).hash(state);
    }
}

impl Field for Expr {
    fn reflect(&self) -> Any {
        Any::Expr(self.clone())
    }

    fn restore(any: &Any) -> Result<Self> {
        if let Any::Expr(expr) = any { Ok(expr.clone()) } else { any.unexpected("an expression") }
    }

    fn children<'a>(&'a self, visit: &mut dyn FnMut(Child<'a>)) {
        visit(Child::Expr(self));
    }

    fn map(&self, mapper: &mut dyn Mapper) -> Result<Self> {
        mapper.expr(self)
    }
}

impl Field for Var {
    fn reflect(&self) -> Any {
        self.0.reflect()
    }

    fn restore(any: &Any) -> Result<Self> {
        Expr::restore(any)?.as_var().map_or_else(|| any.unexpected("a variable"), Ok)
    }

    fn children<'a>(&'a self, visit: &mut dyn FnMut(Child<'a>)) {
        visit(Child::Expr(self));
    }

    fn map(&self, mapper: &mut dyn Mapper) -> Result<Self> {
        Self::restore(&mapper.expr(self)?.reflect())
    }
}

impl Field for BinaryOp {
    fn reflect(&self) -> Any {
        Any::Text(self.key().into())
    }

    fn restore(any: &Any) -> Result<Self> {
        Self::from_key(&Rc::<str>::restore(any)?).map_or_else(|| any.unexpected("an operator's type key"), Ok)
    }
}

impl Field for &'static Operator {
    fn reflect(&self) -> Any {
        Any::Text(self.name.into())
    }

    fn restore(any: &Any) -> Result<Self> {
        crate::tirx::Registry::standard().get(&Rc::<str>::restore(any)?)
    }
}
