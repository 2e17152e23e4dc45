//! Infers types as Loopy does, which is mostly as NumPy does.

use std::collections::BTreeSet;

use terrace_ir::{Diagnostic, Error, FloatKind, Result, Severity};

use super::expr::{Expr, Head, Name, Reducer};
use super::functions::Function;
use super::kernel::{Instruction, Kernel, Program};
use super::print::joined;
use crate::tirx::tree::{BinaryOp, Dtype, Scalar};

/// The type that holds the values of two. Unlike in NumPy, `float32` is taken to hold `int32`.
pub fn common(one: Dtype, other: Dtype) -> Dtype {
    let (low, high) = if rank(one) <= rank(other) { (one, other) } else { (other, one) };
    let float =
        |bits| [FloatKind::F16, FloatKind::F32].into_iter().find(|kind| kind.width() >= bits).unwrap_or(FloatKind::F64);
    let needed = match low.scalar {
        Scalar::Int(32) if high == Dtype::FLOAT32 => 32,
        Scalar::Int(bits) | Scalar::UInt(bits) => 2 * bits,
        _ => low.real().bits(),
    };
    Dtype::of(match (low.scalar, high.scalar) {
        (Scalar::UInt(64), Scalar::Int(_)) => Scalar::Float(FloatKind::F64),
        (Scalar::UInt(_), Scalar::Int(bits)) => Scalar::Int(bits.max(needed)),
        (_, Scalar::Float(kind)) if kind.width() < needed => Scalar::Float(float(needed)),
        (_, Scalar::Complex(kind)) if kind.width() < needed => Scalar::Complex(float(needed)),
        (_, scalar) => scalar,
    })
}

/// A small integer only widens other integers.
fn with_small_integer(dtype: Dtype) -> Dtype {
    if dtype.is_integer() { common(dtype, Dtype::INT32) } else { dtype }
}

fn rank(dtype: Dtype) -> (usize, u32) {
    let kinds = [dtype.is_integer() && !dtype.is_signed(), dtype.is_signed(), dtype.is_float(), dtype.is_complex()];
    (kinds.iter().position(|&is_own| is_own).map_or(0, |kind| kind + 1), dtype.bits())
}

/// Whether a type is a float or is complex.
pub fn is_inexact(dtype: Dtype) -> bool {
    dtype.is_float() || dtype.is_complex()
}

impl Kernel {
    /// The type of an expression without rules, leaving out the variables whose types are open.
    pub(super) fn dtype_of(&self, expr: &Expr) -> Option<Dtype> {
        let narrowest = |value: f64| if f64::from(value as f32) == value { FloatKind::F32 } else { FloatKind::F64 };
        let parts = expr.parts();
        match expr.head() {
            Head::Int(value) => Some(if i32::try_from(*value).is_ok() { Dtype::INT32 } else { Dtype::INT64 }),
            Head::Float(value, dtype) => dtype.or(Some(Dtype::of(Scalar::Float(narrowest(*value))))),
            Head::Imaginary(_, dtype) => dtype.or(Some(Dtype::of(Scalar::Complex(FloatKind::F64)))),
            Head::Variable(name) | Head::Linear(name) => {
                self.variables.get(name).map_or(Some(self.index_dtype), |own| own.dtype)
            }
            Head::Extreme(dtype, _) | Head::Cast(dtype) | Head::Common(_, Some(dtype)) => Some(*dtype),
            Head::Bool(_) | Head::Not | Head::Binary(BinaryOp::And | BinaryOp::Or) => Some(Dtype::BOOL),
            Head::Reduce(Reducer::Any | Reducer::All, _) => Some(Dtype::BOOL),
            Head::Binary(op) if op.is_comparison() => Some(Dtype::BOOL),
            Head::Binary(BinaryOp::Div) => {
                self.common_dtype(parts).map(|own| if is_inexact(own) { own } else { Dtype::FLOAT64 })
            }
            // To negate is to multiply by -1, and to subtract is to add that.
            Head::Negate => self.dtype_of(&parts[0]).map(with_small_integer),
            Head::Binary(BinaryOp::Sub) => self.common_dtype(parts).map(with_small_integer),
            Head::Choice => self.common_dtype(&parts[1..]),
            Head::Reduce(Reducer::Sum, _) => {
                self.dtype_of(&parts[0]).map(|own| if own.is_bool() { Dtype::INT32 } else { own })
            }
            Head::Reduce(..) => self.dtype_of(&parts[0]),
            Head::Call(name) => {
                let (function, dtype) = (Function::find(name, parts.len()).ok()?, self.common_dtype(parts)?);
                let float = if is_inexact(dtype) { dtype } else { Dtype::FLOAT32 };
                Some(match function {
                    Function::Math(_) => float,
                    Function::Part(_) => float.real(),
                    Function::IsNan => Dtype::INT32,
                    // OpenCL is the usual target, and its `abs` of an integer has no sign.
                    Function::Abs if let Scalar::Int(bits) = dtype.scalar => Dtype::of(Scalar::UInt(bits)),
                    Function::Abs => dtype.real(),
                    Function::Extreme { .. } => dtype,
                })
            }
            _ => self.common_dtype(parts),
        }
    }

    /// The type that holds the values of some expressions.
    pub(super) fn common_dtype(&self, parts: &[Expr]) -> Option<Dtype> {
        let is_small = |part: &&Expr| part.as_int().is_some_and(|value| value.abs() < 1024);
        let others = parts.iter().filter(|part| !is_small(part)).filter_map(|part| self.dtype_of(part)).reduce(common);
        if parts.iter().any(|part| is_small(&part)) {
            Some(others.map_or(Dtype::INT32, with_small_integer))
        } else {
            others
        }
    }

    /// The type of each value that an expression gives.
    pub(super) fn dtypes_of(&self, expr: &Expr) -> Vec<Option<Dtype>> {
        match expr.head() {
            Head::Reduce(Reducer::ArgMin | Reducer::ArgMax, _) | Head::Tuple => {
                expr.parts().iter().map(|own| self.dtype_of(own)).collect()
            }
            _ => vec![self.dtype_of(expr)],
        }
    }

    /// Gives each open variable that is written the type that holds all that is assigned to it. One that depends on a
    /// variable which stays open stays open too.
    pub(super) fn infer_dtypes(&mut self, program: &Program, depth: usize) -> Result {
        let instructions = self.expanded()?.instructions;
        let is_open = |name: &&Name| self.variables[*name].dtype.is_none();
        let mut open: BTreeSet<_> =
            instructions.iter().flat_map(Instruction::written).filter(is_open).cloned().collect();
        let reads: Vec<_> = instructions.iter().map(|own| (own, valued(&own.value))).collect();
        let is_lost = |name: &Name, open: &BTreeSet<Name>| {
            !open.contains(name) && self.variables.get(name).is_some_and(|own| own.dtype.is_none())
        };
        while let Some(lost) = reads
            .iter()
            .filter(|(_, read)| read.iter().any(|name| is_lost(name, &open)))
            .find_map(|(own, _)| own.written().find(|name| open.contains(*name)))
        {
            open.remove(lost);
        }
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for own in instructions.iter().filter(|own| own.written().any(|name| open.contains(name))) {
                let dtypes = match program.callee(own) {
                    Some(callee) => self.specialize(program, callee, own, depth)?.output_dtypes(),
                    None => self.dtypes_of(&own.value),
                };
                for (name, dtype) in own.written().zip(dtypes).filter(|(name, _)| open.contains(*name)) {
                    let known = &mut self.variable_mut(name)?.dtype;
                    let wider = known.iter().copied().chain(dtype).reduce(common);
                    has_changed |= std::mem::replace(known, wider) != wider;
                }
            }
        }
        Ok(())
    }

    /// Settles every type. Gives a remark if some had to be assumed.
    pub(super) fn settle_dtypes(&mut self, program: &Program, depth: usize) -> Result<Option<Error>> {
        let (mut integers, mut assumed) = (BTreeSet::new(), Vec::new());
        let sizes = self.sizes();
        self.gather_integers(&sizes, &mut integers);
        // What is only updated from itself and from constants has nothing else to take a type from.
        let is_derived = |name: &Name| {
            let is_other = |other: &Name| other != name && self.variables.contains_key(other) && !sizes.contains(other);
            self.writers(name)
                .map(|own| valued(&own.value))
                .any(|read| !read.contains(name) || read.iter().any(is_other))
        };
        let sources: Vec<_> = self.arguments.iter().filter(|name| !is_derived(name)).cloned().collect();
        for names in [sources, self.variables.keys().cloned().collect()] {
            for name in names.iter().filter(|name| self.variables[*name].dtype.is_none()).collect::<Vec<_>>() {
                let dtype = if integers.contains(name) { self.index_dtype } else { Dtype::FLOAT64 };
                assumed.extend((!sizes.contains(name)).then(|| format!("`{name}` is {dtype}")));
                self.variable_mut(name)?.dtype = Some(dtype);
            }
            self.infer_dtypes(program, depth)?;
        }
        let remark = Diagnostic::error(format_args!(
            "neither the script nor an input gives these types, so {}",
            joined(&assumed, ", ")
        ));
        Ok((!assumed.is_empty())
            .then(|| Box::new(Diagnostic { severity: Severity::Remark, ..*remark.at(self.loc.position()) })))
    }

    /// A warning if an instruction assigns to an integer, and so drops the fraction of one of its literals.
    pub(super) fn lost_fraction(&self, instruction: &Instruction) -> Option<Error> {
        let [assignee] = &instruction.assignees[..] else { return None };
        let dtype = self.dtype_of(assignee).filter(|dtype| dtype.is_integer())?;
        let literal = fraction(&instruction.value)?;
        let warning = Diagnostic::error(format_args!(
            "as in Loopy, {literal} counts as {} here, since `{assignee}` is {dtype}: write `{literal}d` to keep it",
            literal.trunc()
        ));
        Some(Box::new(Diagnostic { severity: Severity::Warning, ..*instruction.blame(warning) }))
    }

    /// The variables that are used as indices or as bits, directly or through others.
    fn gather_integers(&self, sizes: &BTreeSet<Name>, integers: &mut BTreeSet<Name>) {
        let mut pending: Vec<_> = sizes.iter().cloned().collect();
        for expr in self.instructions.iter().flat_map(Instruction::expressions) {
            expr.visit(&mut |part| match part.head() {
                Head::Binary(op) if !op.is_bitwise() && !matches!(op, BinaryOp::FloorDiv | BinaryOp::FloorMod) => {}
                Head::Variable(_) | Head::Linear(_) | Head::Invert | Head::Binary(_) => {
                    pending.extend(part.parts().iter().flat_map(valued))
                }
                _ => {}
            });
        }
        while let Some(name) = pending.pop() {
            if integers.insert(name.clone()) {
                pending.extend(
                    self.writers(&name).filter(|own| own.assignees.len() == 1).flat_map(|own| valued(&own.value)),
                );
            }
        }
    }
}

/// A literal with a fraction that takes its type from what an expression is assigned to.
fn fraction(expr: &Expr) -> Option<f64> {
    use BinaryOp::{Add, Div, Max, Min, Mul, Sub};
    match *expr.head() {
        Head::Float(value, None) => (value.is_finite() && value.fract() != 0.0).then_some(value),
        Head::Negate | Head::Binary(Add | Sub | Mul | Div | Min | Max) => expr.parts().iter().find_map(fraction),
        Head::Choice => expr.parts()[1..].iter().find_map(fraction),
        _ => None,
    }
}

/// The variables whose types bear on that of an expression.
fn valued(expr: &Expr) -> BTreeSet<Name> {
    match expr.head() {
        Head::Variable(name) | Head::Linear(name) => [name.clone()].into(),
        Head::Cast(_) | Head::Not => BTreeSet::new(),
        Head::Binary(op) if op.is_comparison() => BTreeSet::new(),
        head => expr.parts().iter().skip(usize::from(*head == Head::Choice)).flat_map(valued).collect(),
    }
}
