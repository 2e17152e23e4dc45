//! Copies of a function for the shapes and the constant integers with which it is called.

use terrace_dialects::func::{CallOp, FuncBuilder, FuncOp};
use terrace_dialects::stablehlo::{CompositeOp, StablehloBuilder};
use terrace_ir::prelude::*;

use super::Refiner;
use super::casts::{before_cast, look_through_casts, refine, substitute};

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

/// Which arguments a copy still takes: all but the dimension variables that are known.
fn kept_arguments(ir: &Ir, function: FuncOp, known: &[Known]) -> Vec<bool> {
    let is_kept = |(at, (_, constant)): (usize, &Known)| constant.is_none() || !is_global_constant(ir, function, at);
    known.iter().enumerate().map(is_kept).collect()
}

fn only<T: Copy>(items: &[T], kept: &[bool]) -> impl Iterator<Item = T> {
    items.iter().zip(kept).filter_map(|(&item, &is_kept)| is_kept.then_some(item))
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
        let Some(callee) = self.specializations.copyable(ir, call.callee(ir)) else { return Ok(()) };
        let arguments: Values = call.arguments(ir).iter().map(|&argument| before_cast(ir, argument)).collect();
        let known: Vec<_> = arguments.iter().map(|&argument| (argument.ty(ir), one_integer(ir, argument))).collect();
        let kept = kept_arguments(ir, callee, &known);
        let copy = self.specialized(ir, callee, known)?;
        let arguments: Values = only(&arguments, &kept).collect();
        let values = call_or_evaluate(&mut Builder::rewriting(ir, call), copy, &arguments);
        substitute(ir, *call, &values);
        Ok(())
    }

    /// A composite keeps all its operands, since what replaces it may need them.
    pub(super) fn composite(&mut self, ir: &mut Ir, op: CompositeOp) -> Result {
        let Some(decomposition) = self.specializations.copyable(ir, op.decomposition(ir)) else { return Ok(()) };
        look_through_casts(ir, *op);
        let known = op.operand_types(ir).into_iter().map(|ty| (ty, None)).collect();
        let copy = self.specialized(ir, decomposition, known)?;
        let (symbol, (_, types)) = (ir.symbol_attribute(copy.sym_name(ir)), copy.signature(ir));
        ir.set_attribute(op, "decomposition", symbol);
        op.results(ir).zip(types).for_each(|(result, &ty)| refine(ir, result, ty));
        Ok(())
    }

    fn specialized(&mut self, ir: &mut Ir, original: FuncOp, known: Vec<Known>) -> Result<FuncOp> {
        let key = (original, known);
        let copy = match self.specializations.made.get(&key) {
            Some(&copy) => copy,
            None => self.specialize(ir, original, &key.1)?,
        };
        self.specializations.made.insert(key, copy);
        Ok(copy)
    }

    fn specialize(&mut self, ir: &mut Ir, original: FuncOp, known: &[Known]) -> Result<FuncOp> {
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
        let kept = kept_arguments(ir, original, known);
        if kept.contains(&false) {
            let attributes = ir.array_attribute(only(argument_attributes(ir, copy), &kept));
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

    /// The function called `name`, if there is something to gain by copying it.
    fn copyable(&self, ir: &Ir, name: &str) -> Option<FuncOp> {
        let function = self.symbols.get(name)?.cast::<FuncOp>(ir).filter(|function| !self.active.contains(function))?;
        function.body(ir).only_block(ir).filter(|_| is_generic(ir, function)).map(|_| function)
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
        for op in module.postorder(ir) {
            let key = if op.is::<CompositeOp>(ir) { "decomposition" } else { "callee" };
            if let Some(&symbol) = op.attribute(ir, key).and_then(|old| renamed.get(old.as_flat_symbol(ir)?)) {
                ir.set_attribute(op, key, symbol);
            }
        }
    }
}
