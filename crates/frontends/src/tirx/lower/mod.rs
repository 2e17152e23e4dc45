//! Translates a tree without blocks or barriers to `func`, `scf`, `memref`, `vector`, `math` and `arith`.

mod access;
mod calls;
mod control;
mod expressions;
mod function;
mod indices;
mod interface;
mod statements;
mod tensors;

use terrace_dialects::arith::ArithBuilder;
use terrace_dialects::scf::{IfOp, YieldOp};
use terrace_ir::builtin::ModuleOp;
use terrace_ir::prelude::*;
use terrace_ir::{MAX_NESTING, verify};

pub use self::interface::{OUTPUTS, SIZES};
use self::tensors::{Pointer, Tensor};
use super::tree::{Any, Dtype, Expr, Function, Loc, Module, Scalar, Var};
use crate::{Statement, Translation, bail};

/// Translates a module that the [lowering passes](super::passes::LOWERING) have been run on.
///
/// # Errors
/// If it uses a variable where that has no value, or something that cannot be run.
pub fn to_ir<'c>(ctx: &'c Context, file: &str, module: &Module) -> Result<Translation<'c>> {
    let (mut ir, start) = (Ir::new(ctx), ctx.file_location(ctx.identifier(file), 1, 1));
    let (root, mut statements) = (ModuleOp::create(&mut ir, start), Vec::new());
    let module = &with_entry_points(module);
    for (name, function) in &module.functions {
        let (end, location) = (InsertionPoint::at_end(root.body(&ir)), function.loc.translate(ctx).unwrap_or(start));
        let lowered = function::lower(&mut Builder::new(&mut ir, end, location), module, name, function);
        statements.extend(lowered.map_err(|error| crate::locate(error, || location.position(ctx)))?);
    }
    verify(&ir, *root).map_err(|mut errors| errors.swap_remove(0))?;
    Ok(Translation { ir, root: *root, statements, remarks: Vec::new() })
}

/// The functions that Relax calls are all private. Without it they are there to be run, so they are made public.
fn with_entry_points(module: &Module) -> Module {
    let mut module = module.clone();
    if module.functions.iter().all(|(_, function)| function.symbol().is_none()) {
        for (name, function) in &mut module.functions {
            function.attrs.set(Function::SYMBOL, Any::Text(name.clone()));
        }
    }
    module
}

/// What an expression has become.
#[derive(Clone)]
enum Lowered {
    Number(Value),
    /// An integer, and the same as an `index`.
    Counter(Value, Value),
    Tensor(Tensor),
    Pointer(Pointer),
    Tuple(Vec<Lowered>),
    /// Something that only the compiler handles, such as a string or a lambda.
    Static(Expr),
}

/// The translation of one function.
struct Lowering<'m> {
    module: &'m Module,
    /// The variables that are in scope, and the order in which they came.
    values: HashMap<Var, Lowered>,
    defined: Vec<Var>,
    /// The integers that are known not to be negative.
    naturals: HashSet<Var>,
    /// The tensors whose address is taken.
    addressed: HashSet<Var>,
    /// The function's first block, which holds all its constants.
    entry: Block,
    constants: HashMap<Attribute, Value>,
    /// Whether `min` and `max` of floats are a comparison.
    compares: bool,
    results: control::Results,
    depth: usize,
    statements: Vec<Statement>,
}

impl Lowering<'_> {
    fn define(&mut self, var: &Var, value: Lowered) {
        self.values.insert(var.clone(), value);
        self.defined.push(var.clone());
    }

    fn lookup(&self, var: &Var) -> Result<&Lowered> {
        self.values.get(var).map_or_else(|| bail!("`{}` has no value here", var.name()), Ok)
    }

    /// Runs `work`, and forgets the variables that it defines.
    fn scoped<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = self.defined.len();
        let outcome = work(self);
        self.defined.drain(outer..).for_each(|var| _ = self.values.remove(&var));
        outcome
    }

    /// Runs `work` with a location for what it builds and for its errors.
    fn at<T>(
        &mut self,
        b: &mut Builder,
        loc: &Loc,
        work: impl FnOnce(&mut Self, &mut Builder) -> Result<T>,
    ) -> Result<T> {
        let outer = b.location;
        b.location = loc.translate(b).unwrap_or(outer);
        let outcome = work(self, b).map_err(|error| crate::locate(error, || b.location.position(b)));
        b.location = outer;
        outcome
    }

    fn constant(&mut self, b: &mut Builder, value: Attribute) -> Value {
        let start = InsertionPoint::at_start(b, self.entry);
        *self.constants.entry(value).or_insert_with(|| b.at(start).constant(value))
    }

    fn integer(&mut self, b: &mut Builder, ty: Type, value: i128) -> Value {
        self.constant(b, b.splat_attribute(ty, value as u128))
    }

    /// A region of one block, and what `work` gave. That must add the terminator.
    fn region<T>(
        &mut self,
        b: &mut Builder,
        types: &[Type],
        work: impl FnOnce(&mut Self, &mut Builder, &[Value]) -> Result<T>,
    ) -> Result<(Region, T)> {
        // The passes that follow nest a little deeper still.
        if self.depth > MAX_NESTING / 2 {
            bail!("this is nested deeper than the limit of {} loops, conditions and early exits", MAX_NESTING / 2);
        }
        let mut outcome = None;
        self.depth += 1;
        let region = b.region(types, |b, arguments| outcome = Some(self.scoped(|this| work(this, b, arguments))));
        self.depth -= 1;
        Ok((region, outcome.expect("a region is filled at once")?))
    }

    /// `scf.if`. The arm is told which it is, and gives what it yields.
    fn branch(
        &mut self,
        b: &mut Builder,
        condition: Value,
        arm: &mut dyn FnMut(&mut Self, &mut Builder, bool) -> Result<Values>,
    ) -> Result<Values> {
        let mut build = |is_then| {
            self.region(b, &[], |this, b, _| {
                let values = arm(this, b, is_then)?;
                YieldOp::build(b, &values).finish();
                Ok(b.types_of(&values))
            })
        };
        let ((then, types), (otherwise, _)) = (build(true)?, build(false)?);
        let is_idle =
            types.is_empty() && otherwise.entry(b).is_some_and(|block| block.body(b).into_iter().next().is_none());
        let draft = IfOp::build(b, condition).returning(&types).holding(then);
        Ok(if is_idle { draft } else { draft.holding(otherwise) }.finish().results(b).collect())
    }
}

/// The IR's type for a number or a vector.
fn ir_type(ctx: &Context, dtype: Dtype) -> Type {
    let float = |kind| ctx.ty(TypeKind::Float(kind));
    let element = match dtype.scalar {
        Scalar::Void | Scalar::Bool => Type::I1,
        Scalar::Int(bits) | Scalar::UInt(bits) => ctx.integer_type(bits),
        Scalar::Float(kind) => float(kind),
        Scalar::Complex(kind) => ctx.ty(TypeKind::Complex(float(kind))),
    };
    if dtype.lanes == 1 { element } else { ctx.vector_type(&[dtype.lanes.into()], element) }
}

/// The operation with this name, folded if it can be.
fn operation(b: &mut Builder, name: &str, operands: &[Value], ty: Type) -> Value {
    let mut state = OperationState::new(b.ir.ctx.operation_named(name), b.location);
    operands.iter().for_each(|&operand| state.add_operands(&[operand]));
    state.result_types.push(ty);
    let value = b.insert(&state).result(b);
    b.folded(value)
}
