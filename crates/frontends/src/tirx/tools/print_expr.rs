//! Writes expressions and types as Python.

use super::print::{Printer, identifier};
use crate::python::quote;
use crate::tirx::tree::{BinaryOp, Dtype, Expr, ExprKind, Layout, Scope, TensorType, Type, Var};
use crate::tirx::{fold, operators::Typing, prim};

/// How tightly some text binds, as Python has it.
type Precedence = u8;

const NOT: Precedence = 3;
const UNARY: Precedence = 11;
const ATOM: Precedence = 12;

pub(super) fn list(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}

fn precedence(op: BinaryOp) -> Precedence {
    match op {
        BinaryOp::Or => 1,
        BinaryOp::And => 2,
        BinaryOp::BitwiseOr => 5,
        BinaryOp::BitwiseXor => 6,
        BinaryOp::BitwiseAnd => 7,
        BinaryOp::LShift | BinaryOp::RShift => 8,
        BinaryOp::Add | BinaryOp::Sub => 9,
        BinaryOp::Mul | BinaryOp::Div | BinaryOp::FloorDiv | BinaryOp::FloorMod => 10,
        BinaryOp::Min | BinaryOp::Max | BinaryOp::Mod => ATOM,
        _ => 4,
    }
}

impl Printer {
    pub fn expr(&mut self, expr: &Expr) -> String {
        self.operand(expr, 0)
    }

    pub fn exprs(&mut self, exprs: &[Expr]) -> String {
        list(exprs.iter().map(|expr| self.expr(expr)))
    }

    pub fn access(&mut self, tensor: &Var, indices: &[Expr]) -> String {
        format!("{}[{}]", self.name(tensor), if indices.is_empty() { "()".into() } else { self.exprs(indices) })
    }

    fn tuple(&mut self, items: &[Expr]) -> String {
        format!("({}{})", self.exprs(items), if items.len() == 1 { "," } else { "" })
    }

    fn operand(&mut self, expr: &Expr, least: Precedence) -> String {
        let (text, own) = match expr.kind() {
            ExprKind::Binary { op, a, b } => self.binary(*op, a, b),
            ExprKind::Not { a } if a.as_int().is_none() && a.dtype().lanes == 1 => {
                (format!("not {}", self.operand(a, NOT)), NOT)
            }
            ExprKind::BitwiseNot { a } if a.as_int().is_none() => (format!("~{}", self.operand(a, UNARY)), UNARY),
            _ => (self.atom(expr), ATOM),
        };
        if own < least { format!("({text})") } else { text }
    }

    /// An operator that would be folded, or refused, is written as a call of its node's class.
    fn binary(&mut self, op: BinaryOp, a: &Expr, b: &Expr) -> (String, Precedence) {
        let is_refused = op == BinaryOp::Div && a.dtype().is_signed()
            || matches!(op, BinaryOp::And | BinaryOp::Or) && a.dtype().lanes > 1;
        let is_plain =
            !is_refused && a.as_int().and(b.as_int()).is_none() && matches!(fold::binary(op, a, b), Ok(None));
        match precedence(op) {
            own if is_plain && own < ATOM => {
                let left = self.operand(a, own + u8::from(op.is_comparison()));
                (format!("{left} {} {}", op.symbol(), self.operand(b, own + 1)), own)
            }
            _ => {
                let function = if is_plain { op.symbol().into() } else { op.key().replace("prim", "T") };
                (format!("{function}({}, {})", self.expr(a), self.expr(b)), ATOM)
            }
        }
    }

    fn atom(&mut self, expr: &Expr) -> String {
        let dtype = expr.dtype();
        match expr.kind() {
            ExprKind::Int { value } if dtype == Dtype::INT32 => value.to_string(),
            ExprKind::Int { value } if dtype.is_bool() => {
                format!("T.bool({})", if *value == 0 { "False" } else { "True" })
            }
            ExprKind::Int { value } if i64::try_from(*value).is_err() => format!("T.IntImm(\"{dtype}\", {value})"),
            ExprKind::Int { value } => format!("T.{dtype}({value})"),
            ExprKind::Float { value } if value.is_finite() => format!("T.{dtype}({value:?})"),
            ExprKind::Float { value } => format!("T.{dtype}(\"{}\")", value.to_string().to_lowercase()),
            ExprKind::String { value } => quote(value),
            ExprKind::DataType { value } => format!("T.DataTypeImm(\"{value}\")"),
            ExprKind::Constant { value } => {
                format!("T.GenericConst({}, {})", self.ty(expr.ty()), self.attribute(value))
            }
            ExprKind::Var { .. } => expr.as_var().map_or(String::new(), |var| self.name(&var)),
            ExprKind::Global { name_hint } => format!("Module.{}", identifier(name_hint)),
            ExprKind::Op { name } => format!("T.{}", name.short_name()),
            ExprKind::Binary { op, a, b } => self.binary(*op, a, b).0,
            ExprKind::Not { a } => format!("T.Not({})", self.expr(a)),
            ExprKind::BitwiseNot { a } => format!("T.BitwiseNot({})", self.expr(a)),
            ExprKind::Cast { value } => format!("T.Cast(\"{dtype}\", {})", self.expr(value)),
            ExprKind::Select { condition, true_value, false_value } => {
                format!("T.Select({}, {}, {})", self.expr(condition), self.expr(true_value), self.expr(false_value))
            }
            ExprKind::Let { var, value, body } => {
                self.declare(var);
                format!("T.Let({}, where={{{}: {}}})", self.expr(body), self.name(var), self.expr(value))
            }
            ExprKind::Ramp { base, stride, lanes } => {
                format!("T.Ramp({}, {}, {})", self.expr(base), self.expr(stride), self.expr(lanes))
            }
            ExprKind::Broadcast { value, lanes } => format!("T.Broadcast({}, {})", self.expr(value), self.expr(lanes)),
            ExprKind::Shuffle { vectors, indices } => {
                format!("T.Shuffle([{}], [{}])", self.exprs(vectors), self.exprs(indices))
            }
            ExprKind::Load { source, indices } => self.access(source, indices),
            ExprKind::Region { source, region } => {
                let slices = list(region.iter().map(|range| {
                    let end = prim::add(range.begin.clone(), range.extent.clone());
                    format!("{}:{}", self.expr(&range.begin), end.map_or(String::new(), |end| self.expr(&end)))
                }));
                format!("{}[{slices}]", self.name(source))
            }
            ExprKind::Tuple { fields } => self.tuple(fields),
            ExprKind::TupleItem { tuple_value, index } => format!("{}[{index}]", self.operand(tuple_value, ATOM)),
            ExprKind::Lambda { vars, body } => {
                let (types, names) =
                    (list(vars.iter().map(|var| self.ty(var.ty()))), list(vars.iter().map(|var| self.name(var))));
                format!("T.Lambda([{types}], lambda {names}: {})", self.expr(body))
            }
            ExprKind::Call { op, args, attrs, ty_args } => {
                let extra = match op.as_operator().map(|operator| (operator.short_name(), operator.typing)) {
                    Some(("tensor_data_ptr", _)) => return format!("{}.data", self.operand(&args[0], ATOM)),
                    Some((_, Typing::Given)) => Some(format!("ty={}", self.ty(expr.ty()))),
                    Some((_, Typing::Tensor)) => {
                        Some(format!("ty_args=[{}]", list(ty_args.iter().map(|ty| self.ty(ty)))))
                    }
                    _ => None,
                };
                let attributes = attrs
                    .as_ref()
                    .filter(|attrs| !attrs.0.is_empty())
                    .map(|attrs| format!("attrs={}", self.attributes(attrs)));
                format!(
                    "{}({})",
                    self.expr(op),
                    list(args.iter().map(|arg| self.expr(arg)).chain(extra).chain(attributes))
                )
            }
        }
    }

    pub fn ty(&mut self, ty: &Type) -> String {
        let mut types = |types: &[Type]| list(types.iter().map(|ty| self.ty(ty)));
        match ty {
            Type::Prim(dtype) => dtype_name(*dtype),
            Type::Pointer(dtype, scope) => format!("T.Ptr({}{})", dtype_name(*dtype), scope_argument(scope, "")),
            Type::Tuple(fields) => format!("T.Tuple({})", types(fields)),
            Type::Function(inputs, result) => format!("T.Func([{}], {})", types(inputs), self.ty(result)),
            Type::Tensor(tensor) => {
                let TensorType { shape, dtype, scope, data_alignment, layout } = &**tensor;
                let alignment = if *data_alignment == TensorType::ALIGNMENT {
                    String::new()
                } else {
                    format!(", data_alignment={data_alignment}")
                };
                let layout = layout.as_ref().map_or(String::new(), |layout| self.layout(layout));
                format!(
                    "T.Tensor({}, {}{}{alignment}{layout})",
                    self.tuple(shape),
                    dtype_name(*dtype),
                    scope_argument(scope, "scope=")
                )
            }
            Type::String => "T.String()".into(),
            Type::Region => "T.TensorRegionType()".into(),
            Type::Any => "T.Any()".into(),
            Type::None => "T.NoneType()".into(),
            Type::Opaque => "T.Opaque()".into(),
            Type::Missing => "T.Missing()".into(),
        }
    }

    fn layout(&mut self, layout: &Layout) -> String {
        let shard = list(
            layout
                .shard
                .iter()
                .map(|digit| format!("T.Iter({}, {}, \"m\")", self.expr(&digit.extent), self.expr(&digit.stride))),
        );
        let offset = layout
            .offset
            .0
            .as_ref()
            .map_or(String::new(), |offset| format!(", offset={{\"m\": {}}}", self.expr(offset)));
        format!(", layout=T.TileLayout.from_iters(shard=[{shard}], replica=[]{offset})")
    }
}

/// TIRx has names only for the common numbers of lanes.
fn dtype_name(dtype: Dtype) -> String {
    let has_name = dtype.lanes == 1 || dtype.lanes.is_power_of_two() && dtype.lanes <= 64 && !dtype.is_bool();
    if has_name { format!("T.{dtype}") } else { format!("T.PrimType(\"{dtype}\")") }
}

fn scope_argument(scope: &Scope, keyword: &str) -> String {
    if *scope == Scope::global() { String::new() } else { format!(", {keyword}{}", quote(&scope.0)) }
}

/// An expression as a script writes it.
pub fn print_expr(expr: &Expr) -> String {
    Printer::default().expr(expr)
}
