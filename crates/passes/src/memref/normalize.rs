//! `normalize-memrefs`: moves the layout map of a memref out of its type and into every access.
//!
//! ```mlir
//! #tile = affine_map<(i) -> (i floordiv 4, i mod 4)>
//! %m = memref.alloc() : memref<16xf32, #tile>        =>   %m = memref.alloc() : memref<4x4xf32>
//! %x = affine.load %m[%i]                                 %x = affine.load %m[%i floordiv 4, %i mod 4]
//! ```
//!
//! Among functions that call each other, either every value of a type changes or none does.

use terrace_dialects::affine::{self, AffineBuilder, AppliedMap};
use terrace_dialects::arith::ArithBuilder;
use terrace_dialects::func::{CallOp, FuncOp};
use terrace_dialects::memref::{AllocOp, AllocaOp, DeallocOp, row_major};
use terrace_dialects::shaped::Mixed;
use terrace_ir::SymbolTables;
use terrace_ir::affine::Operator;
use terrace_ir::pass::prelude::*;
use terrace_polyhedra::{Budget, Linear, Polyhedron};

use crate::analysis::Access;

/// The pass.
pub static NORMALIZE_MEMREFS: Pass = Pass {
    name: "normalize-memrefs",
    summary: "Gives memrefs of static shape the row-major layout, and applies their layout maps at each load and store.",
    options: &[],
    scope: Scope::On("builtin.module"),
    run,
};

/// For each type that has a layout, the row-major type and the map into it, unless it has to stay.
type Plan = HashMap<Type, Option<(Type, AffineMap)>>;

fn run(pass: &mut PassContext, module: Operation) -> Result {
    for (functions, escapes) in connected_functions(pass, module) {
        let operations: Vec<_> = functions.iter().flat_map(|function| function.preorder(pass)).collect();
        let mut plan = Plan::default();
        for &op in &operations {
            for (ty, can_change) in mentioned_types(pass, op) {
                if ty.layout(pass).is_none() || plan.get(&ty) == Some(&None) {
                    continue;
                }
                let form = plan.entry(ty).or_insert_with(|| normal_form(pass, ty));
                let reason = match form {
                    None => "its extent is not known, or it reaches a negative position",
                    _ if escapes => "a function that may be given it is not only called by name",
                    _ if !can_change => "this operation depends on it",
                    _ => continue,
                };
                *form = None;
                pass.remark(op, format_args!("the layout of `{}` stays: {reason}", ty.display(pass.ir)));
            }
        }
        operations.iter().for_each(|&op| _ = remap(&mut Builder::rewriting(pass, op), op, &plan));
        operations.iter().for_each(|&op| retype(pass, op, &plan));
    }
    Ok(())
}

/// The sets of functions that calls connect, each with whether anything else refers to one of them.
fn connected_functions(ir: &Ir, module: Operation) -> Vec<(Vec<Operation>, bool)> {
    let (mut tables, mut neighbours) = (SymbolTables::default(), HashMap::<_, Vec<_>>::default());
    let mut escaping = HashSet::default();
    for op in module.preorder(ir) {
        for callee in op.referenced_symbols(ir).into_iter().filter_map(|name| tables.lookup(ir, op, name)) {
            let Some(caller) = op.enclosing::<FuncOp>(ir).filter(|_| op.is::<CallOp>(ir)) else {
                escaping.insert(callee);
                continue;
            };
            neighbours.entry(callee).or_default().push(*caller);
            neighbours.entry(*caller).or_default().push(callee);
        }
    }
    let (mut seen, mut sets) = (HashSet::default(), Vec::new());
    for function in module.find_all::<FuncOp>(ir) {
        let (mut set, mut waiting) = (Vec::new(), vec![*function]);
        while let Some(next) = waiting.pop() {
            set.extend(seen.insert(next).then_some(next));
            waiting.extend(neighbours.remove(&next).unwrap_or_default());
        }
        let escapes = set.iter().any(|function| escaping.contains(function));
        sets.push((set, escapes));
    }
    sets
}

/// The types that `op` takes, gives or declares, each with whether it could do with another layout.
fn mentioned_types(ir: &Ir, op: Operation) -> Vec<(Type, bool)> {
    let is_indifferent = op.has(ir, Traits::FORWARDS)
        || op.is::<FuncOp>(ir)
        || op.is::<AllocOp>(ir)
        || op.is::<AllocaOp>(ir)
        || op.is::<DeallocOp>(ir);
    let accessed = accessed_memref(ir, op).map(|memref| memref.ty(ir));
    let (inputs, outputs) = op.cast::<FuncOp>(ir).map_or_else(Default::default, |function| function.signature(ir));
    let values = op.operands(ir).iter().copied().chain(defined_values(ir, op));
    let types = values.map(|value| value.ty(ir)).chain(inputs.iter().chain(outputs).copied());
    types.map(|ty| (ty, is_indifferent || Some(ty) == accessed)).collect()
}

fn defined_values(ir: &Ir, op: Operation) -> Values {
    let blocks = op.regions(ir).iter().flat_map(|region| region.blocks(ir));
    op.results(ir).chain(blocks.flat_map(|block| block.arguments(ir).iter().copied())).collect()
}

fn accessed_memref(ir: &Ir, op: Operation) -> Option<Value> {
    (Access::of(ir, op).map(|access| access.memref))
        .or_else(|| Some(op.cast::<affine::LoadOp>(ir)?.memref(ir)))
        .or_else(|| Some(op.cast::<affine::StoreOp>(ir)?.memref(ir)))
        .or_else(|| Some(op.cast::<affine::PrefetchOp>(ir)?.memref(ir)))
}

/// The smallest row-major type that holds all that the layout of `ty` reaches, and that layout.
fn normal_form(ctx: &Context, ty: Type) -> Option<(Type, AffineMap)> {
    let layout = ty.layout_map(ctx).filter(|_| ty.has_static_shape(ctx))?;
    let mut points = Polyhedron::default();
    let index = |&size: &i64| {
        let index = Linear::from(points.add_variable());
        points.add_inequality(index.clone());
        points.add_inequality(Linear::constant(size - 1) - &index);
        index
    };
    let indices: Vec<_> = ty.shape(ctx).iter().map(index).collect();
    let extent = |result: &AffineExpr| {
        let position = linear_form(result, &indices, &mut points)?;
        let bounds = points.bounds(&position, &mut Budget::default()).ok()??;
        bounds.upper.filter(|_| bounds.lower >= Some(0))?.checked_add(1)
    };
    let shape: Vec<_> = layout.results.iter().map(extent).collect::<Option<_>>()?;
    Some((row_major(ctx, ty, &shape), AffineMap { symbols: 0, ..layout }))
}

fn linear_form(expr: &AffineExpr, indices: &[Linear], points: &mut Polyhedron) -> Option<Linear> {
    let Some((operator, lhs, rhs)) = expr.as_binary() else {
        return expr.as_constant().map(Linear::constant).or_else(|| indices.get(expr.as_dim()?).cloned());
    };
    let lhs = linear_form(lhs, indices, points)?;
    let mut quotient = |dividend| Some(Linear::from(points.floor_div(dividend, rhs.as_constant()?)));
    Some(match operator {
        Operator::Mul => lhs * rhs.as_constant()?,
        Operator::FloorDiv => quotient(lhs)?,
        Operator::CeilDiv => quotient(lhs * -1)? * -1,
        Operator::Mod => &lhs - quotient(lhs.clone())? * rhs.as_constant()?,
        Operator::Add => lhs + linear_form(rhs, indices, points)?,
    })
}

/// Applies the layout to the indices of a load or a store.
fn remap(b: &mut Builder, op: Operation, plan: &Plan) -> Option<()> {
    let (_, layout) = plan.get(&accessed_memref(b, op)?.ty(b))?.as_ref()?;
    let indices: Values = match Access::of(b, op) {
        Some(access) => {
            let old: Mixed = access.indices.into_iter().map(FoldResult::from).collect();
            let index = |result| {
                let index = b.apply(&layout.sub_map([result]), &old);
                b.index_of(index)
            };
            (0..layout.results.len()).map(index).collect()
        }
        None => {
            let subscripts = layout.compose(op.attribute(b, "map")?.as_affine_map(b)?);
            let inputs = op.operand_group(b, op.declaration(b).operands.len() - 1);
            let AppliedMap { map, operands } = AppliedMap::new(&subscripts, inputs).composed(b, op);
            b.set_attribute(op, "map", map);
            operands
        }
    };
    b.set_operand_group(op, "indices", &indices);
    Some(())
}

fn retype(ir: &mut Ir, op: Operation, plan: &Plan) {
    let normal = |ty: &Type| plan.get(ty).and_then(Option::as_ref).map_or(*ty, |&(normal, _)| normal);
    for value in defined_values(ir, op) {
        ir.set_type(value, normal(&value.ty(ir)));
    }
    if let Some((inputs, outputs)) = op.cast::<FuncOp>(ir).map(|function| function.signature(ir)) {
        let [inputs, outputs] = [inputs, outputs].map(|types| types.iter().map(normal).collect::<Types>());
        ir.set_attribute(op, "function_type", ir.function_type(&inputs, &outputs));
    } else if (op.is::<AllocOp>(ir) || op.is::<AllocaOp>(ir)) && op.result(ir).ty(ir).layout(ir).is_none() {
        ir.set_operand_group(op, "symbol_operands", &[]);
    }
}
