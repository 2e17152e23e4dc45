//! Takes memrefs out of the results of functions.
//!
//! ```mlir
//! func.func private @f(%a: memref<4xf32>) -> memref<4xf32> {    =>    func.func private @f(%a: memref<4xf32>) {
//!   return %a : memref<4xf32>                                           return
//! }                                                                   }
//! ```

use terrace_dialects::func::{self, CallOp, FuncOp};
use terrace_dialects::memref;
use terrace_dialects::shaped::ShapeBuilder;
use terrace_ir::pass::prelude::*;

use super::passing::{Calls, returns};

/// The pass for results that the caller has already.
pub static DROP_EQUIVALENT_BUFFER_RESULTS: Pass = Pass {
    name: "drop-equivalent-buffer-results",
    summary: "Removes the results of a private function that are just its arguments.",
    options: &[],
    scope: Scope::On("builtin.module"),
    run: drop_equivalent_results,
};

/// The pass for the others.
pub static BUFFER_RESULTS_TO_OUT_PARAMS: Pass = Pass {
    name: "buffer-results-to-out-params",
    summary: "Has the caller of a function allocate each memref that it returns, and pass it in to be filled.",
    options: &[
        PassOption::flag("add-result-attr", "Mark each new argument as `bufferize.result`."),
        PassOption::flag(
            "hoist-static-allocs",
            "Use the new argument in place of an allocation of static shape that is returned.",
        ),
        PassOption::flag("hoist-dynamic-allocs", "The same where the sizes of the allocation are arguments."),
        PassOption::flag("modify-public-functions", "Change public functions too."),
    ],
    scope: Scope::On("builtin.module"),
    run: pass_results_in,
};

/// Each function that has a body and is only ever called by name, with its calls.
fn changeable(ir: &Ir, module: Operation, includes_public: bool) -> Vec<(FuncOp, Vec<CallOp>)> {
    let (calls, mut sites) = (Calls::new(ir, module), HashMap::<_, Vec<_>>::default());
    for call in module.find_all::<CallOp>(ir) {
        sites.entry(calls.callee(*call)).or_default().push(call);
    }
    let named: HashSet<_> =
        module.find_all::<func::ConstantOp>(ir).into_iter().map(|constant| constant.value(ir)).collect();
    let is_changeable = |function: &FuncOp| {
        (includes_public || !function.is_public(ir))
            && !function.is_external(ir)
            && !named.contains(function.sym_name(ir))
    };
    module
        .find_all(ir)
        .into_iter()
        .filter(is_changeable)
        .map(|function| (function, sites.remove(&Some(function)).unwrap_or_default()))
        .collect()
}

fn drop_equivalent_results(pass: &mut PassContext, module: Operation) -> Result {
    for (function, calls) in changeable(pass, module, false) {
        let (ends, entry) = (returns(pass, function), function.body(pass).entry(pass));
        let argument = |value: Value| {
            let source = std::iter::successors(Some(value), |value| {
                Some(value.defined_by::<memref::CastOp>(pass)?.source(pass))
            })
            .last()?;
            (source.argument_of(pass) == entry).then(|| source.position(pass))
        };
        let same = |position: usize| {
            ends.iter().map(|end| argument(end.values(pass)[position])).reduce(|a, b| a.filter(|_| a == b))?
        };
        let sources: Vec<_> = (0..function.signature(pass).1.len()).map(same).collect();
        if sources.iter().all(Option::is_none) {
            continue;
        }
        remove_results(pass, function, &sources.iter().map(Option::is_some).collect::<Vec<_>>());
        for call in calls {
            let stand_ins: Vec<_> =
                sources.iter().map(|source| source.map(|position| call.operands(pass)[position])).collect();
            replace_call(&mut Builder::rewriting(pass, call), call, &[], &stand_ins);
        }
    }
    Ok(())
}

fn pass_results_in(pass: &mut PassContext, module: Operation) -> Result {
    for (function, calls) in changeable(pass, module, pass.flag("modify-public-functions")) {
        let results = function.signature(pass).1;
        let is_moved: Vec<_> = results.iter().map(|ty| ty.is_memref(pass) && !ty.is_unranked(pass)).collect();
        let mut sizes = Vec::new();
        for position in (0..results.len()).filter(|&position| is_moved[position]) {
            sizes.push((position, add_out_parameter(pass, function, position)?));
        }
        if sizes.is_empty() {
            continue;
        }
        remove_results(pass, function, &is_moved);
        for call in calls {
            let (b, mut stand_ins) = (&mut Builder::rewriting(pass, call), vec![None; results.len()]);
            for (position, arguments) in &sizes {
                let (ty, sizes) =
                    (results[*position], arguments.iter().map(|&at| call.operands(b)[at]).collect::<Values>());
                ensure!(
                    b,
                    call,
                    sizes.len() == ty.dynamic_size_count(b),
                    "cannot know the sizes of the `{}` that it must allocate",
                    ty.display(b)
                );
                let row_major = memref::row_major(b, ty, ty.shape(b));
                let buffer = memref::AllocOp::build(b, &sizes, &[]).returning(&[row_major]).value();
                stand_ins[*position] = Some(b.cast_to(buffer, ty));
            }
            replace_call(b, call, &stand_ins.iter().flatten().copied().collect::<Values>(), &stand_ins);
        }
    }
    Ok(())
}

/// Adds an argument that receives a result. Returns the positions of the arguments that are known to be its dynamic sizes.
fn add_out_parameter(pass: &mut PassContext, function: FuncOp, position: usize) -> Result<Vec<usize>> {
    let (ty, ends) = (function.signature(pass).1[position], returns(pass, function));
    let is_open =
        ty.layout(pass).is_none_or(|layout| layout == pass.strided_attribute(&vec![DYNAMIC; ty.rank(pass)], DYNAMIC));
    ensure!(pass, function, is_open, "returns a `{}`, whose layout a caller cannot allocate", ty.display(pass));
    let (entry, location) =
        (function.body(pass).entry(pass).expect("the function has a body"), function.location(pass));
    let mut attributes = dictionaries(pass, function, "arg_attrs", entry.arguments(pass).len());
    let own = dictionaries(pass, function, "res_attrs", position + 1)[position].as_dictionary(pass).unwrap_or_default();
    let mark = pass.flag("add-result-attr").then(|| pass.named_attribute("bufferize.result", Attribute::UNIT));
    attributes.push(pass.dictionary_attribute(own.iter().copied().chain(mark)));
    set_dictionaries(pass, function, "arg_attrs", attributes);
    let parameter = pass.add_argument(entry, ty, location);
    let may_hoist = pass.flag(if ty.has_static_shape(pass) { "hoist-static-allocs" } else { "hoist-dynamic-allocs" });
    let mut sizes = Vec::new();
    for &end in &ends {
        let value = end.values(pass)[position];
        let are_arguments =
            |alloc: &memref::AllocOp| alloc.operands(pass).iter().all(|size| size.argument_of(pass) == Some(entry));
        // Elsewhere it might be one of several buffers that the same operation makes.
        let is_once = value.parent_block(pass) == Some(entry) && ends.len() == 1
            || value.parent_block(pass) == end.parent_block(pass);
        match value.defined_by::<memref::AllocOp>(pass).filter(|alloc| may_hoist && is_once && are_arguments(alloc)) {
            Some(alloc) => {
                sizes = alloc
                    .dynamic_sizes(pass)
                    .iter()
                    .filter(|_| ends.len() == 1)
                    .map(|size| size.position(pass))
                    .collect();
                pass.replace(alloc, &[parameter]);
            }
            None => _ = memref::CopyOp::build(&mut Builder::rewriting(pass, end), value, parameter).finish(),
        }
    }
    Ok(sizes)
}

/// Removes results from a function and its returns, and brings its signature up to date.
fn remove_results(ir: &mut Ir, function: FuncOp, is_removed: &[bool]) {
    use terrace_dialects::shaped::kept;
    for end in returns(ir, function) {
        ir.set_operands(end, &kept(end.values(ir), is_removed));
    }
    let attributes = kept(&dictionaries(ir, function, "res_attrs", is_removed.len()), is_removed);
    set_dictionaries(ir, function, "res_attrs", attributes.to_vec());
    let (inputs, results) = (ir.types_of(function.body(ir).arguments(ir)), kept(function.signature(ir).1, is_removed));
    ir.set_attribute(function, "function_type", ir.function_type(&inputs, &results));
}

/// Replaces a call by one with more arguments, and without the results that have a stand-in.
fn replace_call(b: &mut Builder, call: CallOp, arguments: &[Value], stand_ins: &[Option<Value>]) {
    let (mut state, mut stand_in) = (call.state(b), stand_ins.iter());
    state.operands.extend_from_slice(arguments);
    state.result_types.retain(|_| stand_in.next() == Some(&None));
    let new = b.insert(&state);
    ["arg_attrs", "res_attrs"].into_iter().for_each(|name| b.remove_attribute(new, name));
    let (mut results, types) = (new.results(b), call.result_types(b));
    let value = |(stand_in, ty): (&Option<Value>, Type)| Some(convert(b, stand_in.or_else(|| results.next())?, ty));
    let values: Values = stand_ins.iter().zip(types).filter_map(value).collect();
    b.replace(call, &values);
}

/// What a chain of casts did in a function may take two casts outside it.
fn convert(b: &mut Builder, value: Value, ty: Type) -> Value {
    let is_direct = value.ty(b) == ty || memref::is_cast_compatible(b, value.ty(b), ty);
    let unranked = b.ty(TypeKind::UnrankedMemRef { element: ty.element(b), space: ty.memory_space(b) });
    let value = if is_direct { value } else { b.cast_to(value, unranked) };
    b.cast_to(value, ty)
}

/// The attributes of a function's arguments or results, of which there are at least `count`.
pub(super) fn dictionaries(ir: &Ir, function: FuncOp, name: &str, count: usize) -> Vec<Attribute> {
    let given = function.attribute(ir, name).and_then(|list| list.as_array(ir));
    given.map_or_else(|| vec![ir.dictionary_attribute([]); count], <[_]>::to_vec)
}

/// Sets those, or leaves the list out if all are empty.
pub(super) fn set_dictionaries(ir: &mut Ir, function: FuncOp, name: &str, list: Vec<Attribute>) {
    match list.iter().all(|entries| entries.as_dictionary(ir).is_some_and(<[_]>::is_empty)) {
        true => ir.remove_attribute(function, name),
        false => ir.set_attribute(function, name, ir.array_attribute(list)),
    }
}
