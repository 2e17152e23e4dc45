//! Copies of a function for the shapes and the constant integers with which it is called.

use terrace_dialects::func::{CallOp, FuncBuilder, FuncOp};
use terrace_dialects::stablehlo::StablehloBuilder;
use terrace_ir::prelude::*;

use super::Refiner;
use super::casts::{before_cast, refine, substitute};

/// The attribute of an argument that holds a dimension variable, or the index of the platform.
const GLOBAL_CONSTANT: &str = "jax.global_constant";

/// What is known of an argument: its type, and its value if it is one constant integer.
type Known = (Type, Option<Attribute>);

pub struct Specializations {
    /// The module's symbols by name, the copies included.
    symbols: HashMap<String, Operation>,
    made: HashMap<(FuncOp, Vec<Known>), FuncOp>,
    /// Each copy with its original, in the order in which they were finished.
    copies: Vec<(FuncOp, FuncOp)>,
    /// The originals that are being copied. A call of one of them is recursive, and is left alone.
    active: HashSet<FuncOp>,
}

/// Whether a caller may know more than the signature of a function does.
pub fn is_generic(ir: &Ir, function: FuncOp) -> bool {
    let (inputs, results) = function.signature(ir);
    inputs.iter().chain(results).any(|&ty| is_dynamic(ir, ty))
        || (0..inputs.len()).any(|at| is_global_constant(ir, function, at))
}

fn is_dynamic(ctx: &Context, ty: Type) -> bool {
    match ty.kind(ctx) {
        TypeKind::Tuple(members) => members.iter().any(|&member| is_dynamic(ctx, member)),
        _ => ty.is_tensor(ctx) && ty.dynamic_size_count(ctx) > 0,
    }
}

fn argument_attributes<'c>(ir: &Ir<'c>, function: FuncOp) -> &'c [Attribute] {
    function.attribute(ir, "arg_attrs").and_then(|list| list.as_array(ir.ctx)).unwrap_or_default()
}

fn is_global_constant(ir: &Ir, function: FuncOp, position: usize) -> bool {
    argument_attributes(ir, function)
        .get(position)
        .is_some_and(|attributes| attributes.entry(ir, GLOBAL_CONSTANT).is_some())
}

/// The constant that a value is, if it is an integer of rank 0.
fn one_integer(ir: &Ir, value: Value) -> Option<Attribute> {
    let ty = value.ty(ir);
    value.constant(ir).filter(|_| ty.is_tensor(ir) && ty.rank(ir) == 0 && ty.element(ir).is_integer(ir))
}

/// The results of a refined function: constants where it returns integers that are, and otherwise those of a call.
fn call_or_evaluate(b: &mut Builder, function: FuncOp, arguments: &[Value]) -> Values {
    let (name, (_, types), body) =
        (function.sym_name(b), function.signature(b), function.body(b).entry(b).expect("it has a body"));
    let constants: Vec<_> = (0..types.len()).map(|at| one_integer(b, *body.yielded(b).get(at)?)).collect();
    let is_needed = constants.contains(&None) || !body.operations(b).all(|op| op.has_no_effects(b));
    let called = if is_needed { b.call(name, arguments, types) } else { Values::new() };
    constants
        .into_iter()
        .enumerate()
        .map(|(at, constant)| constant.map_or_else(|| called[at], |constant| b.constant(constant)))
        .collect()
}

impl Refiner {
    pub(super) fn call(&mut self, ir: &mut Ir, call: CallOp) -> Result {
        let callee = self.specializations.symbols.get(call.callee(ir)).and_then(|symbol| symbol.cast::<FuncOp>(ir));
        let can_be_copied = |callee: &FuncOp| is_generic(ir, *callee) && callee.body(ir).only_block(ir).is_some();
        let Some(callee) = callee.filter(can_be_copied).filter(|callee| !self.specializations.active.contains(callee))
        else {
            return Ok(());
        };
        let arguments: Values = call.arguments(ir).iter().map(|&argument| before_cast(ir, argument)).collect();
        let known = arguments.iter().map(|argument| (argument.ty(ir), one_integer(ir, *argument)));
        let key = (callee, known.collect::<Vec<_>>());
        let kept: Vec<_> = key
            .1
            .iter()
            .enumerate()
            .map(|(at, known)| known.1.is_none() || !is_global_constant(ir, callee, at))
            .collect();
        let copy = match self.specializations.made.get(&key) {
            Some(&copy) => copy,
            None => self.specialize(ir, callee, &key.1, &kept)?,
        };
        self.specializations.made.insert(key, copy);
        let arguments: Values =
            arguments.into_iter().zip(kept).filter_map(|(argument, is_kept)| is_kept.then_some(argument)).collect();
        let values = call_or_evaluate(&mut Builder::rewriting(ir, call), copy, &arguments);
        substitute(ir, *call, &values);
        Ok(())
    }

    fn specialize(&mut self, ir: &mut Ir, original: FuncOp, known: &[Known], kept: &[bool]) -> Result<FuncOp> {
        let copy = self.specializations.copy(ir, original);
        let entry = copy.body(ir).entry(ir).expect("only functions with a body are copied");
        for (argument, &(ty, constant)) in entry.arguments(ir).to_vec().into_iter().zip(known) {
            refine(ir, argument, ty);
            if let Some(constant) = constant {
                let point = InsertionPoint::at_start(ir, entry);
                let value = Builder::rewriting(ir, copy).at(point).constant(constant);
                ir.replace_uses(argument, value);
            }
        }
        if kept.contains(&false) {
            let attributes =
                argument_attributes(ir, copy).iter().zip(kept).filter_map(|(&own, &is_kept)| is_kept.then_some(own));
            let attributes = ir.array_attribute(attributes);
            ir.set_attribute(copy, "arg_attrs", attributes);
            ir.retain_arguments(entry, |at| kept[at]);
        }
        self.specializations.active.insert(original);
        self.function(ir, copy)?;
        self.specializations.active.remove(&original);
        self.specializations.copies.push((copy, original));
        Ok(copy)
    }
}

impl Specializations {
    pub fn new(ir: &Ir, module: Operation) -> Self {
        let symbols = module.children(ir).filter_map(|op| Some((op.symbol_name(ir)?.into(), op))).collect();
        Self { symbols, made: HashMap::default(), copies: Vec::new(), active: HashSet::default() }
    }

    fn copy(&mut self, ir: &mut Ir, original: FuncOp) -> FuncOp {
        let mut names = (self.copies.len()..).map(|number| format!("{}_{number}", original.sym_name(ir)));
        let name = names.find(|name| !self.symbols.contains_key(name)).expect("there is no end of names");
        let copy = Builder::rewriting(ir, original).copy(*original, &mut Mapping::default());
        ir.set_attribute(copy, "sym_name", &*name);
        ir.set_attribute(copy, "sym_visibility", "private");
        self.symbols.insert(name, copy);
        copy.cast(ir).expect("a copy of a function is one")
    }

    /// Erases the copies and private originals that nothing calls, and passes the name of each such original to a copy.
    pub fn finish(self, ir: &mut Ir, module: Operation) {
        let involved = self.copies.iter().flat_map(|&(copy, original)| [*copy, *original]);
        let mut unused: HashSet<_> = involved.filter(|function| !function.is_public(ir)).collect();
        let mut pending: Vec<_> = module.children(ir).filter(|op| !unused.contains(op)).collect();
        while let Some(user) = pending.pop() {
            let used =
                user.preorder(ir).flat_map(|op| op.referenced_symbols(ir)).filter_map(|name| self.symbols.get(name));
            pending.extend(used.filter(|function| unused.remove(function)));
        }
        let (mut vacant, mut renamed) = (unused.clone(), HashMap::default());
        for &(copy, original) in
            self.copies.iter().filter(|(copy, original)| !unused.contains(copy) && vacant.remove(original))
        {
            let name = original.sym_name(ir);
            renamed.insert(copy.sym_name(ir), ir.symbol_attribute(name));
            ir.set_attribute(copy, "sym_name", name);
        }
        unused.into_iter().for_each(|function| ir.erase(function));
        for call in module.find_all::<CallOp>(ir) {
            renamed.get(call.callee(ir)).into_iter().for_each(|&callee| ir.set_attribute(call, "callee", callee));
        }
    }
}
