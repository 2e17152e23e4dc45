//! Lowers `bufferization.dealloc` and `bufferization.clone` to the `memref` dialect.
//!
//! ```mlir
//! bufferization.dealloc (%a) if (%p)    =>    scf.if %p { memref.dealloc %a }
//! %c = bufferization.clone %a           =>    %c = memref.alloc()
//!                                             memref.copy %a, %c
//! ```
//!
//! A `dealloc` of several memrefs calls a function that compares their addresses in loops, so that
//! the code does not grow with the square of their number.

use terrace_dialects::arith::{ArithBuilder, IntegerPredicate};
use terrace_dialects::bufferization::{BufferizationBuilder, CloneOp, DeallocOp};
use terrace_dialects::func::FuncBuilder;
use terrace_dialects::memref;
use terrace_dialects::scf::ScfBuilder;
use terrace_dialects::shaped::ShapeBuilder;
use terrace_ir::pass::prelude::*;

use super::release::address;
use crate::conversion::{replace_all, replacements};

/// The pass for `dealloc` alone.
pub static LOWER_DEALLOCATIONS: Pass = Pass {
    name: "bufferization-lower-deallocations",
    summary: "Replaces each `bufferization.dealloc` by comparisons of addresses and conditional `memref.dealloc`s.",
    options: &[],
    scope: Scope::Any,
    run: lower_deallocations,
};

/// The pass for both.
pub static CONVERT_BUFFERIZATION_TO_MEMREF: Pass = Pass {
    name: "convert-bufferization-to-memref",
    summary: "Replaces `bufferization.clone` and `bufferization.dealloc` by `memref` operations.",
    options: &[],
    scope: Scope::Any,
    run: |pass, root| {
        replace_all(pass, root, replacements![CloneOp => clone])?;
        lower_deallocations(pass, root)?;
        let left = root.preorder(pass).find(|op| op.name(pass).starts_with("bufferization."));
        left.map_or(Ok(()), |op| Err(op.error(pass, "works on tensors, which `one-shot-bufferize` must remove first")))
    },
};

fn clone(b: &mut Builder, op: CloneOp) -> Option<Values> {
    let (input, ty) = (op.input(b), op.output(b).ty(b));
    if !ty.is_unranked(b) {
        return Some(smallvec![b.copy_of(input, ty, None)]);
    }
    let (zero, one, rank) = (b.index(0), b.index(1), memref::RankOp::build(b, input).value());
    let (list, flat) = (b.memref_type(&[DYNAMIC], Type::INDEX), memref::row_major(b, ty, &[DYNAMIC]));
    let shape = memref::AllocaOp::build(b, &[rank], &[]).returning(&[list]).value();
    let count = b.for_loop(zero, rank, one, &[one], |b, dimension, count| {
        let size = memref::DimOp::build(b, input, dimension).value();
        memref::StoreOp::build(b, size, shape, &[dimension]).finish();
        smallvec![b.muli(count[0], size)]
    });
    let count = count.results(b).to_values();
    let elements = memref::AllocOp::build(b, &count, &[]).returning(&[flat]).value();
    let copy = memref::ReshapeOp::build(b, elements, shape).returning(&[ty]).value();
    memref::CopyOp::build(b, input, copy).finish();
    Some(smallvec![copy])
}

fn lower_deallocations(pass: &mut PassContext, root: Operation) -> Result {
    let mut helpers = HashMap::default();
    for op in root.find_all::<DeallocOp>(pass) {
        let b = &mut Builder::rewriting(pass, op);
        let (memrefs, conditions, retained) =
            (op.memrefs(b).to_vec(), op.conditions(b).to_vec(), op.retained(b).to_vec());
        let (verdicts, flags) = match memrefs[..] {
            [] => (Values::new(), retained.iter().map(|_| b.integer(Type::I1, 0)).collect()),
            [only] => compare_one(b, only, conditions[0], &retained),
            _ => {
                let module = op.nearest_symbol_table(b).ok_or_else(|| op.error(b, "needs a module around it"))?;
                let helper: &String = helpers.entry(module).or_insert_with(|| add_helper(b, module));
                compare_many(b, helper, &memrefs, &conditions, &retained)
            }
        };
        for (memref, verdict) in memrefs.into_iter().zip(verdicts) {
            b.if_then(verdict, |b| _ = memref::DeallocOp::build(b, memref).finish());
        }
        b.replace(op, &flags);
    }
    Ok(())
}

/// Whether to free a memref, and whether each retained one owns its buffer.
fn compare_one(b: &mut Builder, memref: Value, condition: Value, retained: &[Value]) -> (Values, Values) {
    let ours = retained.first().map(|_| address(b, memref));
    let mut verdict = condition;
    let owns = |(&other, ours): (&Value, Value)| {
        let theirs = address(b, other);
        let [same, differs] = [IntegerPredicate::Eq, IntegerPredicate::Ne].map(|test| b.cmpi(test, ours, theirs));
        verdict = b.andi(verdict, differs);
        b.andi(same, condition)
    };
    let flags = retained.iter().zip(ours.into_iter().cycle()).map(owns).collect();
    (smallvec![verdict], flags)
}

/// The same for several, by a call of the helper.
fn compare_many(
    b: &mut Builder,
    helper: &str,
    memrefs: &[Value],
    conditions: &[Value],
    retained: &[Value],
) -> (Values, Values) {
    let [ours, theirs] =
        [memrefs, retained].map(|list| list.iter().map(|&memref| address(b, memref)).collect::<Values>());
    let lengths = [memrefs.len(), retained.len(), memrefs.len(), memrefs.len(), retained.len()];
    let contents: [&[Value]; 5] = [&ours, &theirs, conditions, &[], &[]];
    let (mut lists, mut arguments) = (Values::new(), Values::new());
    for ((length, values), ty) in lengths.into_iter().zip(contents).zip(helper_inputs(b)) {
        let sized = memref::row_major(b, ty, &[length as i64]);
        let list = memref::AllocOp::build(b, &[], &[]).returning(&[sized]).value();
        for (&value, position) in values.iter().zip(0..) {
            let position = b.index(position);
            memref::StoreOp::build(b, value, list, &[position]).finish();
        }
        lists.push(list);
        arguments.push(b.cast_to(list, ty));
    }
    b.call(helper, &arguments, &[]);
    let [verdicts, flags] = [3, 4].map(|output| {
        let load = |position| {
            let position = b.index(position);
            load(b, lists[output], position)
        };
        (0..lengths[output] as i64).map(load).collect()
    });
    lists.into_iter().for_each(|list| _ = memref::DeallocOp::build(b, list).finish());
    (verdicts, flags)
}

/// The addresses to free, those to retain and the conditions; and then, to be filled, whether to free
/// each of the first and whether each of the second is owned.
fn helper_inputs(ctx: &Context) -> [Type; 5] {
    [Type::INDEX, Type::INDEX, Type::I1, Type::I1, Type::I1].map(|element| ctx.memref_type(&[DYNAMIC], element))
}

fn add_helper(b: &mut Builder, module: Operation) -> String {
    let taken: HashSet<_> = module.children(b).filter_map(|op| op.symbol_name(b)).collect();
    let numbered = (0..).map(|number| format!("dealloc_helper_{number}"));
    let name = ["dealloc_helper".to_owned()].into_iter().chain(numbered).find(|name| !taken.contains(name.as_str()));
    let (name, end) = (name.unwrap_or_default(), module.regions(b)[0].entry(b).map_or(b.point, InsertionPoint::at_end));
    let inputs = helper_inputs(b);
    let helper = b.at(end).function(&name, &inputs, &[], |b, lists| {
        let [freed, retained, conditions, verdicts, flags] = lists.try_into().expect("the helper has five arguments");
        let (count, kept) = (b.dim(freed, 0), b.dim(retained, 0));
        // Whether any of the first `limit` addresses of a list is `wanted`, and has a condition that holds.
        let any = |b: &mut Builder, list: Value, limit: Value, wanted: Value| {
            let (zero, one, no) = (b.index(0), b.index(1), b.integer(Type::I1, 0));
            let search = b.for_loop(zero, limit, one, &[no], |b, position, found| {
                let entry = load(b, list, position);
                let mut is_match = b.cmpi(IntegerPredicate::Eq, entry, wanted);
                if list == freed {
                    let condition = load(b, conditions, position);
                    is_match = b.andi(is_match, condition);
                }
                smallvec![b.ori(found[0], is_match)]
            });
            search.results(b).get(0)
        };
        fill(b, flags, kept, &|b, position| {
            let wanted = load(b, retained, position);
            any(b, freed, count, wanted)
        });
        fill(b, verdicts, count, &|b, position| {
            let (wanted, condition, no) =
                (load(b, freed, position), load(b, conditions, position), b.integer(Type::I1, 0));
            let (is_retained, is_repeated) = (any(b, retained, kept, wanted), any(b, freed, position, wanted));
            let is_spared = b.ori(is_retained, is_repeated);
            b.select(is_spared, no, condition)
        });
        Values::new()
    });
    b.set_attribute(helper, "sym_visibility", "private");
    name
}

fn fill(b: &mut Builder, list: Value, length: Value, entry: &dyn Fn(&mut Builder, Value) -> Value) {
    let (zero, one) = (b.index(0), b.index(1));
    b.for_loop(zero, length, one, &[], |b, position, _| {
        let value = entry(b, position);
        memref::StoreOp::build(b, value, list, &[position]).finish();
        Values::new()
    });
}

fn load(b: &mut Builder, list: Value, position: Value) -> Value {
    memref::LoadOp::build(b, list, &[position]).value()
}
