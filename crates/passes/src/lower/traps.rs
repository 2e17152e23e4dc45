//! `lower-checks`: a failed check records its site in the [context](terrace_host::layout) and
//! returns, and so does each caller on seeing that. No engine has to unwind, so a trap works the
//! same on all of them. Every function gains the context as its last argument.
//!
//! ```mlir
//! machine.check %ok, "…"   =>   cf.cond_br %ok, ^go_on, ^fail(%site)
//!                               ^fail(%site): machine.store %site, %context; return
//! ```

use terrace_dialects::arith::{ArithBuilder, IntegerPredicate};
use terrace_dialects::cf::{BranchOp, CondBranchOp};
use terrace_dialects::func::{CallOp, FuncOp, ReturnOp};
use terrace_dialects::machine::{CheckBuilder, CheckOp, ContextOp, MemoryBuilder};
use terrace_dialects::scalar::Scalar;
use terrace_dialects::ub::UnreachableOp;
use terrace_host::faults;
use terrace_host::layout::{CALL_DEPTH, MAX_CALL_DEPTH, TRAP, TRAP_VALUES};
use terrace_ir::pass::{Pass, PassContext, Scope};
use terrace_ir::prelude::*;

use super::memref::{ADDRESS_BITS, address_type};
use crate::conversion::unsupported;
use crate::interface::{CHECKS_LOWERED, SiteTable};

/// The pass.
pub static LOWER_CHECKS: Pass = Pass {
    name: "lower-checks",
    summary: "Turns each check into a branch to code that records it and returns to the host.",
    options: &[ADDRESS_BITS],
    scope: Scope::On("builtin.module"),
    run,
};

/// What a call of a function with a body may do.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Callee {
    Returns,
    MayStop,
    MayRecurse,
}

fn run(pass: &mut PassContext, module: Operation) -> Result {
    pass.share_constants();
    let functions: Vec<_> = module
        .children(pass)
        .filter_map(|op| op.cast::<FuncOp>(pass))
        .filter(|function| !function.is_external(pass))
        .collect();
    let is_check = |op: Operation| op.is::<CheckOp>(pass);
    let (callees, address, mut sites) =
        (classify(pass, &functions, &is_check), address_type(pass), SiteTable::of(pass, module));
    for function in functions {
        let context = add_context(pass, function, address);
        let mut exits = Exits { function, context, leave: None, fail: None };
        for call in function.find_all::<CallOp>(pass).into_iter().rev() {
            let Some(&callee) = callees.get(call.callee(pass)) else { continue };
            let arguments = [call.arguments(pass), &[context]].concat();
            pass.set_operands(call, &arguments);
            exits.guard_call(&mut Builder::rewriting(pass, call), call, callee)?;
        }
        for check in function.find_all::<CheckOp>(pass).into_iter().rev() {
            let pieces = check.message(pass).splitn(check.values(pass).len() + 1, "{}");
            let site = sites.add(pass, check.location(pass), pieces);
            exits.lower_check(&mut Builder::rewriting(pass, check), check, site)?;
        }
        for end in function.find_all::<UnreachableOp>(pass) {
            let b = &mut Builder::rewriting(pass, end);
            let leave = exits.leave(b)?;
            BranchOp::build(b, &[]).to(&[leave]).finish();
            b.erase(end);
        }
    }
    sites.store(pass, module);
    pass.set_attribute(module, CHECKS_LOWERED, Attribute::UNIT);
    Ok(())
}

/// Settles functions from the leaves of the call graph up. Those that are never settled lead to a cycle.
pub(super) fn classify<'c>(
    ir: &Ir<'c>,
    functions: &[FuncOp],
    stops: &dyn Fn(Operation) -> bool,
) -> HashMap<&'c str, Callee> {
    let mut callees: HashMap<_, _> =
        functions.iter().map(|function| (function.sym_name(ir), Callee::MayRecurse)).collect();
    let (mut callers, mut waiting, mut may_stop) =
        (HashMap::<_, Vec<_>>::default(), vec![0; functions.len()], Vec::new());
    for (number, function) in functions.iter().enumerate() {
        for name in function
            .find_all::<CallOp>(ir)
            .into_iter()
            .map(|call| call.callee(ir))
            .filter(|name| callees.contains_key(name))
        {
            callers.entry(name).or_default().push(number);
            waiting[number] += 1;
        }
        may_stop.push(function.preorder(ir).any(stops));
    }
    let mut ready: Vec<_> = (0..functions.len()).filter(|&number| waiting[number] == 0).collect();
    while let Some(number) = ready.pop() {
        let name = functions[number].sym_name(ir);
        callees.insert(name, if may_stop[number] { Callee::MayStop } else { Callee::Returns });
        for &caller in callers.get(name).into_iter().flatten() {
            (may_stop[caller], waiting[caller]) = (may_stop[caller] || may_stop[number], waiting[caller] - 1);
            ready.extend((waiting[caller] == 0).then_some(caller));
        }
    }
    callees
}

fn add_context(ir: &mut Ir, function: FuncOp, address: Type) -> Value {
    let ((inputs, results), entry, location) =
        (function.signature(ir), function.body(ir).entry(ir).expect("it has a body"), function.location(ir));
    ir.set_attribute(function, "function_type", ir.function_type(&[inputs, &[address]].concat(), results));
    ir.remove_attribute(function, "arg_attrs");
    let context = ir.add_argument(entry, address, location);
    function.find_all::<ContextOp>(ir).into_iter().for_each(|op| ir.replace(op, &[context]));
    context
}

/// The blocks by which a function stops early, made when they are first needed.
struct Exits {
    function: FuncOp,
    context: Value,
    /// Returns zeros.
    leave: Option<Block>,
    /// Records its arguments as the trap, and leaves.
    fail: Option<Block>,
}

impl Exits {
    fn guard_call(&mut self, b: &mut Builder, call: CallOp, callee: Callee) -> Result {
        let after = InsertionPoint::after(b, call);
        if callee == Callee::MayRecurse {
            let (depth, one, limit) = (
                b.load_at(self.context, CALL_DEPTH, Type::I64),
                b.integer(Type::I64, 1),
                b.integer(Type::I64, MAX_CALL_DEPTH as i64),
            );
            let (deeper, has_room) = (b.addi(depth, one), b.cmpi(IntegerPredicate::Ule, depth, limit));
            b.check(has_room, faults::CALLS_TOO_DEEP, &[limit]);
            b.store_at(deeper, self.context, CALL_DEPTH);
            b.at(after).store_at(depth, self.context, CALL_DEPTH);
        }
        if callee != Callee::Returns {
            b.point = after;
            let (trap, zero, leave) =
                (b.load_at(self.context, TRAP, Type::I64), b.integer(Type::I64, 0), self.leave(b)?);
            let went_well = b.cmpi(IntegerPredicate::Eq, trap, zero);
            continue_if(b, went_well, leave, &[]);
        }
        Ok(())
    }

    fn lower_check(&mut self, b: &mut Builder, check: CheckOp, site: i64) -> Result {
        let (mut record, fail) = (vec![b.integer(Type::I64, site + 1)], self.fail(b)?);
        record.extend_from_slice(check.values(b));
        record.resize(1 + TRAP_VALUES.len(), record[0]);
        continue_if(b, check.condition(b), fail, &record);
        b.erase(check);
        Ok(())
    }

    fn leave(&mut self, b: &mut Builder) -> Result<Block> {
        let results = self.function.signature(b).1;
        if let Some(&ty) =
            results.iter().find(|ty| !Scalar::supports(b, if ty.is_vector(b) { ty.element(b) } else { **ty }))
        {
            return Err(unsupported(b, *self.function, ty));
        }
        Ok(*self.leave.get_or_insert_with(|| {
            append_block(b, self.function, &[], |b, _| {
                let zeros: Values = results.iter().map(|&ty| b.splat(ty, 0)).collect();
                ReturnOp::build(b, &zeros).finish();
            })
        }))
    }

    fn fail(&mut self, b: &mut Builder) -> Result<Block> {
        let leave = self.leave(b)?;
        Ok(*self.fail.get_or_insert_with(|| {
            append_block(b, self.function, &[Type::I64; 3], |b, record| {
                record
                    .iter()
                    .zip([TRAP].into_iter().chain(TRAP_VALUES))
                    .for_each(|(&value, field)| b.store_at(value, self.context, field));
                BranchOp::build(b, &[]).to(&[leave]).finish();
            })
        }))
    }
}

fn append_block(b: &mut Builder, function: FuncOp, types: &[Type], fill: impl FnOnce(&mut Builder, &[Value])) -> Block {
    let (body, region) = (function.body(b), b.standing_for(function).region(types, fill));
    let block = region.entry(b).expect("the region was just built");
    b.move_block(block, body, None);
    block
}

/// Ends the block here with a branch to the rest of it, or else to `exit`.
fn continue_if(b: &mut Builder, condition: Value, exit: Block, arguments: &[Value]) {
    let (point, block) = (b.point, b.point.block(b));
    let rest = b.split_block(point);
    CondBranchOp::build(&mut b.at(InsertionPoint::at_end(block)), condition, &[], arguments).to(&[rest, exit]).finish();
}
