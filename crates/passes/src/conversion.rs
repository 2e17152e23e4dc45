//! The two ways in which lowerings go about their work: replacing operations one at a time, and
//! converting every value to others of simpler types.

use terrace_dialects::arith::{ArithBuilder, ConstantOp, SelectOp};
use terrace_dialects::func::{self, FuncOp};
use terrace_ir::builtin::UnrealizedConversionCastOp;
use terrace_ir::declare::{Declaration, OperationMap, Traits};
use terrace_ir::prelude::*;
use terrace_ir::{ControlFlowGraph, Error, SecondaryMap};

/// Builds what one kind of operation is replaced by, or returns `None` to leave this one.
pub type Replacement = (&'static Declaration, fn(&mut Builder, Operation) -> Option<Values>);

/// What a listener is told that a replacement is called. Each kind of operation has only one.
const CONVERT: &str = "convert";

/// Lists replacements as `SomeOp => function`, where the function may take the view.
macro_rules! replacements {
    ($($view:ty => $replacement:expr),* $(,)?) => {
        &[$((<$view as View>::DECLARATION, |b, op| {
            let replacement: fn(&mut Builder, $view) -> Option<Values> = $replacement;
            replacement(b, terrace_ir::declare::Wrap::wrap(op))
        })),*]
    };
}
pub(crate) use replacements;

/// Applies the table to each operation that is inside `root` now. It goes from the last to the
/// first, so that splitting a block moves each operation only once.
pub fn replace_all(ir: &mut Ir, root: Operation, table: &[Replacement]) -> Result {
    let table: OperationMap<_> = table.iter().copied().collect();
    let found: Vec<_> = root.preorder(ir).filter_map(|op| Some((op, *table.get(ir, op)?))).collect();
    ir.report(None);
    for (op, replacement) in found.into_iter().rev() {
        if let Some(values) = replacement(&mut Builder::rewriting(ir, op), op) {
            ir.replace(op, &values);
            ir.report(Some((CONVERT, op)));
        }
    }
    Ok(())
}

/// Applies the table until all the operations inside `root` that it lists are legal. What a
/// replacement makes is legalised in its turn.
///
/// # Errors
/// At the first illegal operation that the table does not replace.
pub fn legalize(
    ir: &mut Ir,
    root: Operation,
    table: &[Replacement],
    is_legal: &dyn Fn(&Ir, Operation) -> bool,
) -> Result {
    let table: OperationMap<_> = table.iter().copied().collect();
    ir.report(None);
    loop {
        let illegal: Vec<_> =
            root.preorder(ir).filter(|&op| table.get(ir, op).is_some() && !is_legal(ir, op)).collect();
        if illegal.is_empty() {
            return Ok(());
        }
        for op in illegal.into_iter().rev() {
            let Some(replacement) = op.parent_block(ir).and_then(|_| table.get(ir, op)) else { continue };
            match replacement(&mut Builder::rewriting(ir, op), op) {
                Some(values) => ir.replace(op, &values),
                None => return Err(op.error(ir, "is not of a form that this pass can convert")),
            }
            ir.report(Some((CONVERT, op)));
        }
    }
}

/// The values that stand for one value of the old IR.
#[derive(Default)]
pub struct Parts(SecondaryMap<Value, Option<Values>>);

impl Parts {
    /// The parts of a value, which is its own only part if it is kept.
    pub fn of(&self, value: Value) -> Values {
        self.0[value].clone().unwrap_or_else(|| smallvec![value])
    }

    /// The value that stands for one that has a single part.
    pub fn one(&self, value: Value) -> Value {
        self.0[value].as_ref().map_or(value, |parts| parts[0])
    }

    /// The parts of each value, one after another.
    pub fn all(&self, values: &[Value]) -> Values {
        values.iter().flat_map(|&value| self.of(value)).collect()
    }
}

/// What a rule made of an operation: the parts of each result, or `None` if it has no rule for it.
pub type Converted = Result<Option<SmallVec<[Values; 1]>>>;

/// A change of types throughout a module. Functions, calls, branches, loops and selections follow
/// by themselves. Old operations stay until the end, so a rule can ask them their old types.
pub trait Conversion {
    /// The types of the parts of a `ty`, or `None` if it is kept.
    fn parts(&self, ctx: &Context, ty: Type) -> Option<Types>;

    /// Builds what replaces `op`.
    fn rewrite(&mut self, b: &mut Builder, parts: &Parts, op: Operation) -> Converted;

    /// Whether `op` needs no rule, because it only passes values on.
    fn forwards(&self, ir: &Ir, op: Operation) -> bool {
        forwards(ir, op)
    }
}

/// The answer of a rule for an operation with one result.
pub fn one(parts: impl IntoIterator<Item = Value>) -> Converted {
    Ok(Some(smallvec![parts.into_iter().collect()]))
}

/// The answer of a rule for an operation with no result.
pub fn nothing() -> Converted {
    Ok(Some(SmallVec::new()))
}

/// The refusal of an operation for one of its types.
pub fn unsupported(ir: &Ir, op: Operation, ty: Type) -> Error {
    op.error(ir, format_args!("cannot be run on values of type `{}`", ty.display(ir)))
}

/// Converts all that is inside `root`.
///
/// # Errors
/// At the first operation that has a value of a changing type and no rule. One of an unknown dialect gets casts instead.
pub fn convert(ir: &mut Ir, root: Operation, conversion: &mut dyn Conversion) -> Result {
    let mut driver = Driver { conversion, parts: Parts::default(), replaced: Vec::new(), old_arguments: Vec::new() };
    driver.regions(ir, root)?;
    driver.replaced.into_iter().for_each(|op| ir.erase(op));
    driver
        .old_arguments
        .into_iter()
        .for_each(|(block, count)| ir.retain_arguments(block, |position| position >= count));
    Ok(())
}

/// Whether `op` only passes values on, so that their types may change without a rule for it.
pub fn forwards(ir: &Ir, op: Operation) -> bool {
    op.has(ir, Traits::FORWARDS) || op.is::<func::ConstantOp>(ir) || op.is::<func::CallIndirectOp>(ir)
}

struct Driver<'a> {
    conversion: &'a mut dyn Conversion,
    parts: Parts,
    replaced: Vec<Operation>,
    /// Blocks whose first arguments have been replaced by the later ones.
    old_arguments: Vec<(Block, usize)>,
}

impl Driver<'_> {
    fn types(&self, ctx: &Context, types: &[Type]) -> Types {
        types.iter().flat_map(|&ty| self.parts_of(ctx, ty).unwrap_or_else(|| smallvec![ty])).collect()
    }

    fn parts_of(&self, ctx: &Context, ty: Type) -> Option<Types> {
        self.conversion.parts(ctx, ty).or_else(|| {
            let (inputs, results) = ty.as_function(ctx)?;
            let converted = ctx.function_type(&self.types(ctx, inputs), &self.types(ctx, results));
            (converted != ty).then(|| smallvec![converted])
        })
    }

    fn changes(&self, ir: &Ir, value: Value) -> bool {
        self.parts_of(ir, value.ty(ir)).is_some()
    }

    /// Visits blocks in an order in which definitions come before their uses, and drops those that cannot be reached.
    fn regions(&mut self, ir: &mut Ir, parent: Operation) -> Result {
        for region in SmallVec::<[Region; 2]>::from(parent.regions(ir)) {
            let blocks = region.only_block(ir).map_or_else(
                || ControlFlowGraph::new(ir, region).erase_unreachable(ir, region).blocks,
                |block| vec![block],
            );
            for block in blocks {
                self.arguments(ir, block);
                let mut next = block.first(ir);
                while let Some(op) = next {
                    next = op.next(ir);
                    self.operation(ir, op)?;
                }
            }
        }
        Ok(())
    }

    fn arguments(&mut self, ir: &mut Ir, block: Block) {
        let old = Values::from(block.arguments(ir));
        if old.iter().any(|&argument| self.changes(ir, argument)) {
            for &argument in &old {
                let (types, location) = (self.types(ir, &[argument.ty(ir)]), argument.location(ir));
                self.parts.0[argument] =
                    Some(types.into_iter().map(|ty| ir.add_argument(block, ty, location)).collect());
            }
            self.old_arguments.push((block, old.len()));
        }
    }

    fn operation(&mut self, ir: &mut Ir, op: Operation) -> Result {
        let b = &mut Builder::rewriting(ir, op);
        if let Some(results) = self.conversion.rewrite(b, &self.parts, op)?.or_else(|| self.selection(b, op)) {
            op.results(b).zip(results).for_each(|(result, parts)| self.parts.0[result] = Some(parts));
            self.replaced.push(op);
            return Ok(());
        }
        let Some(changed) = op.operands(b).iter().copied().chain(op.results(b)).find(|&value| self.changes(b, value))
        else {
            for position in 0..op.operands(b).len() {
                if let Some(parts) = &self.parts.0[op.operands(b)[position]] {
                    b.set_operand(op, position, parts[0]);
                }
            }
            if let Some(function) = op.cast::<FuncOp>(b) {
                self.signature(b, function);
            }
            return self.regions(b, op);
        };
        if !op.info(b).is_registered() {
            self.materialize_casts(b, op);
            return self.regions(b, op);
        }
        if !self.conversion.forwards(b, op) {
            return Err(unsupported(b, op, changed.ty(b)));
        }
        let new = self.forwarder(b, op);
        self.regions(b, new)
    }

    /// Keeps the types of an operation that nothing is known about, with casts from and to the new ones.
    fn materialize_casts(&mut self, b: &mut Builder, op: Operation) {
        for (position, old) in Values::from(op.operands(b)).into_iter().enumerate() {
            let (parts, ty) = (self.parts.of(old), old.ty(b));
            let new = if self.changes(b, old) {
                UnrealizedConversionCastOp::build(b, &parts).returning(&[ty]).value()
            } else {
                parts[0]
            };
            b.set_operand(op, position, new);
        }
        b.point = InsertionPoint::after(b, op);
        for result in op.results(b) {
            if let Some(types) = self.parts_of(b, result.ty(b)) {
                let cast = UnrealizedConversionCastOp::build(b, &[result]).returning(&types).finish();
                self.parts.0[result] = Some(cast.results(b).collect());
            }
        }
    }

    fn signature(&self, b: &mut Builder, function: FuncOp) {
        let (inputs, results) = function.signature(b);
        let ty = b.function_type(&self.types(b, inputs), &self.types(b, results));
        if ty != function.function_type(b) {
            b.set_attribute(function, "function_type", ty);
            ["arg_attrs", "res_attrs"].into_iter().for_each(|name| b.remove_attribute(function, name));
        }
    }

    fn selection(&self, b: &mut Builder, op: Operation) -> Option<SmallVec<[Values; 1]>> {
        let op =
            op.cast::<SelectOp>(b).filter(|op| op.condition(b).ty(b) == Type::I1 && self.changes(b, op.result(b)))?;
        let [condition, yes, no] = op.operand_array(b).map(|operand| self.parts.of(operand));
        Some(smallvec![yes.into_iter().zip(no).map(|(yes, no)| b.select(condition[0], yes, no)).collect()])
    }

    /// Rebuilds an operation that only passes values on, with their parts in their place.
    fn forwarder(&mut self, b: &mut Builder, op: Operation) -> Operation {
        let mut state =
            OperationState { operands: Values::new(), result_types: self.types(b, &op.result_types(b)), ..op.state(b) };
        (0..op.declaration(b).operands.len())
            .for_each(|group| state.add_operands(&self.parts.all(op.operand_group(b, group))));
        state.regions = op.regions(b).to_vec().into_iter().map(|region| b.take_region(region)).collect();
        let new = b.insert(&state);
        let mut results = new.results(b);
        for old in op.results(b) {
            self.parts.0[old] = Some(results.by_ref().take(self.types(b, &[old.ty(b)]).len()).collect());
        }
        self.replaced.push(op);
        new
    }
}

/// Changes types in place, in every value, constant and signature inside `root`. `change` is given
/// each type after the types inside it have been changed. A constant keeps its bits.
pub fn retype(ir: &mut Ir, root: Operation, change: &dyn Fn(&Context, Type) -> Type) {
    fn changed(ctx: &Context, ty: Type, change: &dyn Fn(&Context, Type) -> Type) -> Type {
        let all = |types: &[Type]| types.iter().map(|&ty| changed(ctx, ty, change)).collect::<Types>();
        let rebuilt = match ty.as_function(ctx) {
            Some((inputs, results)) => ctx.function_type(&all(inputs), &all(results)),
            None if ty.is_shaped(ctx) => ty.with_element(ctx, changed(ctx, ty.element(ctx), change)),
            None => ty,
        };
        change(ctx, rebuilt)
    }
    let (ctx, mut known) = (ir.ctx, HashMap::default());
    let mut new = |ty| Some(*known.entry(ty).or_insert_with(|| changed(ctx, ty, change))).filter(|&new| new != ty);
    for op in root.preorder(ir).collect::<Vec<_>>() {
        let arguments =
            op.regions(ir).iter().flat_map(|region| region.blocks(ir)).flat_map(|block| block.arguments(ir));
        for value in arguments.copied().chain(op.results(ir)).collect::<Values>() {
            new(value.ty(ir)).into_iter().for_each(|ty| ir.set_type(value, ty));
        }
        if let Some(ty) = op.cast::<FuncOp>(ir).and_then(|function| new(function.function_type(ir))) {
            ir.set_attribute(op, "function_type", ty);
        }
        let Some(value) = op.cast::<ConstantOp>(ir).map(|op| op.value(ir)) else { continue };
        let Some(ty) = value.ty(ctx).and_then(&mut new) else { continue };
        let splat = value.splat_bits(ctx).map(|bits| ctx.splat_attribute(ty, bits));
        let value = splat.or_else(|| Some(ctx.dense_attribute(ty, value.as_dense(ctx)?.iter(ctx)))).unwrap_or(value);
        ir.set_attribute(op, "value", value);
    }
}
