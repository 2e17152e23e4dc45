//! Which memrefs of a function may be one buffer, which are sure to be, and where the buffers come from.

use terrace_dialects::bufferization::{CloneOp, MANUAL_DEALLOCATION};
use terrace_dialects::func::{FuncOp, ReturnOp};
use terrace_dialects::memref::GetGlobalOp;
use terrace_dialects::{arith, memref, vector};
use terrace_ir::Use;
use terrace_ir::builtin::UnrealizedConversionCastOp;
use terrace_ir::declare::Effect;
use terrace_ir::pass::prelude::*;

use super::contracts::Contracts;
use super::partition::Partition;
use super::passing::{operand_uses, ordered_children, passed, returns};

/// Where the buffer of a memref comes from, if it is not just that of another.
#[derive(Clone, PartialEq, Eq)]
pub enum Origin {
    /// It is new.
    Allocated,
    /// It is an argument of the function.
    Argument,
    /// It is a global, or on the stack, or of unknown descent.
    Foreign,
    /// Control flow brings one of several.
    Merged,
    /// It is one of several that exist already.
    Chosen,
    /// A call gives it, and it is new unless it is one of these memrefs or globals.
    Returned(Values, Vec<GetGlobalOp>),
}

/// The analysis of one function. A *family* is a set of memrefs that may share buffers. The *base*
/// of a memref is the first that is sure to be the same buffer, and it has an [`Origin`].
#[derive(Default)]
pub struct Sharing {
    pub families: Partition,
    /// The block argument or result that each operand is passed to; one of them, if there are two.
    pub receivers: HashMap<Use, Value>,
    /// The memrefs that may be the buffer of each, one step on.
    pub derived: HashMap<Value, Values>,
    origins: HashMap<Value, Origin>,
    bases: HashMap<Value, Value>,
    sources: HashMap<Value, Values>,
    /// Every memref, each after those that it is made from, loops aside.
    order: Vec<Value>,
    /// The families that the program frees itself, or that get out of sight.
    escaped: HashSet<Value>,
    /// The families with a new buffer, and those with a foreign one.
    fresh: HashSet<Value>,
    foreign: HashSet<Value>,
    /// The globals that are in each family. They do not count as foreign, since a caller can recognise them.
    globals: HashMap<Value, Vec<GetGlobalOp>>,
}

impl Sharing {
    /// Analyses a function. With `sees_through`, a value that control flow passes on unchanged keeps its base.
    pub fn new(ir: &Ir, function: FuncOp, contracts: &Contracts, sees_through: bool) -> Self {
        let mut sharing = Self::default();
        sharing.visit(ir, *function, contracts);
        for pair in returns(ir, function).windows(2) {
            pair[0].values(ir).iter().zip(pair[1].values(ir)).for_each(|(&a, &b)| sharing.families.join(a, b));
        }
        sharing.find_bases(ir, sees_through);
        for set in [&mut sharing.escaped, &mut sharing.fresh, &mut sharing.foreign] {
            *set = set.iter().map(|&member| sharing.families.leader(member)).collect();
        }
        for (member, globals) in std::mem::take(&mut sharing.globals) {
            sharing.globals.entry(sharing.families.leader(member)).or_default().extend(globals);
        }
        for globals in sharing.globals.values_mut() {
            globals.sort_by_key(|global| global.symbol(ir));
            globals.dedup_by_key(|global| global.symbol(ir));
        }
        sharing
    }

    /// The first memref that is sure to be the buffer of this one.
    pub fn base(&self, mut memref: Value) -> Value {
        while let Some(&base) = self.bases.get(&memref) {
            memref = base;
        }
        memref
    }

    /// Where the buffer of a memref comes from.
    pub fn origin(&self, memref: Value) -> &Origin {
        self.origins.get(&self.base(memref)).unwrap_or(&Origin::Foreign)
    }

    /// Whether the program may free a buffer of this family itself, or keep it where it cannot be seen.
    pub fn escapes(&self, memref: Value) -> bool {
        self.escaped.contains(&self.families.leader(memref))
    }

    /// Whether this family has new buffers, and all that becomes of them is known.
    pub fn is_managed(&self, memref: Value) -> bool {
        self.fresh.contains(&self.families.leader(memref)) && !self.escapes(memref)
    }

    /// The globals that may be the buffer of a memref.
    pub fn globals(&self, memref: Value) -> &[GetGlobalOp] {
        self.globals.get(&self.families.leader(memref)).map_or(&[], |globals| globals)
    }

    /// Whether a buffer of this family may be neither an argument, nor a global, nor the function's to give away.
    pub fn may_be_foreign(&self, memref: Value) -> bool {
        self.foreign.contains(&self.families.leader(memref)) || self.escapes(memref)
    }

    fn visit(&mut self, ir: &Ir, op: Operation, contracts: &Contracts) {
        let is_memref = |value: &Value| value.ty(ir).is_memref(ir);
        for (operand, receiver) in
            passed(ir, op).into_iter().filter(|(_, to)| is_memref(to) && !op.is::<vector::MaskOp>(ir))
        {
            self.receivers.insert(operand, receiver);
            self.derive(operand.value(ir), receiver, Origin::Merged);
        }
        ordered_children(ir, op).into_iter().for_each(|child| self.visit(ir, child, contracts));
        let arguments =
            op.regions(ir).iter().flat_map(|region| region.blocks(ir)).flat_map(|block| block.arguments(ir));
        let defined: Values = arguments.copied().chain(op.results(ir)).filter(is_memref).collect();
        if let Some(function) = op.cast::<FuncOp>(ir) {
            self.origins.extend(function.body(ir).arguments(ir).iter().map(|&argument| (argument, Origin::Argument)));
        } else if let Some(global) = op.cast::<GetGlobalOp>(ir) {
            self.origins.insert(op.result(ir), Origin::Foreign);
            self.globals.insert(op.result(ir), vec![global]);
        } else if contracts.calls.callee(op).is_some() {
            self.visit_call(ir, op, contracts);
        } else {
            self.visit_operation(ir, op);
        }
        self.foreign.extend(defined.iter().filter(|value| !self.origins.contains_key(value)));
        self.order.extend(defined);
    }

    fn visit_operation(&mut self, ir: &Ir, op: Operation) {
        let allocates = op.is::<memref::AllocOp>(ir) || op.is::<CloneOp>(ir);
        if allocates {
            self.origins.insert(op.result(ir), Origin::Allocated);
            self.fresh.insert(op.result(ir));
            self.escaped.extend(op.attribute(ir, MANUAL_DEALLOCATION).map(|_| op.result(ir)));
        }
        for operand in operand_uses(ir, op).into_iter().filter(|operand| operand.value(ir).ty(ir).is_memref(ir)) {
            let memref = operand.value(ir);
            let is_view = op.interface::<memref::ViewLike>(ir).is_some();
            if is_view && operand.position(ir) == 0 || op.is::<arith::SelectOp>(ir) {
                self.derive(memref, op.result(ir), Origin::Chosen);
                // These give a buffer another address, by which it could not be recognised.
                self.escaped
                    .extend((op.is::<memref::ViewOp>(ir) || op.is::<memref::MemorySpaceCastOp>(ir)).then_some(memref));
            } else if !(allocates
                || is_view
                || op.is::<ReturnOp>(ir)
                || self.receivers.contains_key(&operand)
                || only_borrows(ir, op, memref))
            {
                self.escaped.insert(memref);
            }
        }
    }

    fn visit_call(&mut self, ir: &Ir, call: Operation, contracts: &Contracts) {
        let (contract, arguments) = (contracts.of(ir, call), call.operands(ir));
        self.escaped.extend(contract.kept.iter().map(|&position| arguments[position]));
        for (result, promise) in
            call.results(ir).zip(&contract.results).filter(|(result, _)| result.ty(ir).is_memref(ir))
        {
            let earlier = promise.results.iter().map(|&position| call.results(ir).get(position));
            let rivals: Values = promise.arguments.iter().map(|&position| arguments[position]).chain(earlier).collect();
            let origin = match promise.may_be_new {
                true if rivals.is_empty() && promise.globals.is_empty() => Origin::Allocated,
                true => Origin::Returned(rivals.clone(), promise.globals.clone()),
                false => Origin::Chosen,
            };
            rivals.into_iter().for_each(|rival| self.derive(rival, result, Origin::Chosen));
            self.globals.insert(result, promise.globals.clone());
            if !promise.is_argument {
                self.sources.remove(&result);
            }
            self.fresh.extend(promise.may_be_new.then_some(result));
            self.foreign.extend(promise.may_be_foreign.then_some(result));
            self.origins.insert(result, origin);
        }
    }

    fn derive(&mut self, source: Value, memref: Value, origin: Origin) {
        self.families.join(source, memref);
        self.derived.entry(source).or_default().push(memref);
        self.sources.entry(memref).or_default().push(source);
        self.origins.insert(memref, origin);
    }

    /// A memref whose sources all have one base, or are itself, has that base too (Braun and others,
    /// "Simple and Efficient Construction of Static Single Assignment Form").
    fn find_bases(&mut self, ir: &Ir, sees_through: bool) {
        let order = std::mem::take(&mut self.order);
        let mut is_changed = true;
        while std::mem::take(&mut is_changed) {
            for &memref in &order {
                let is_open = !self.bases.contains_key(&memref)
                    && (sees_through || self.origins.get(&memref) != Some(&Origin::Merged));
                let Some(sources) = self.sources.get(&memref).filter(|_| is_open) else { continue };
                let mut bases = sources.iter().map(|&source| self.base(source)).filter(|&base| base != memref);
                if let Some(base) = bases.next().filter(|&first| bases.all(|other| other == first)) {
                    self.bases.insert(memref, base);
                    is_changed = true;
                }
            }
        }
        // A base that is hidden in a region is of no use outside it.
        let hidden: HashSet<_> =
            order.iter().copied().filter(|&memref| !is_in_scope(ir, self.base(memref), memref)).collect();
        let visible = order.iter().filter(|memref| !hidden.contains(memref)).map(|&memref| (memref, self.base(memref)));
        self.bases = visible.filter(|(memref, base)| memref != base).collect();
        for memref in
            order.into_iter().filter(|memref| hidden.contains(memref) && self.origins[memref] == Origin::Chosen)
        {
            if let [source] = self.sources[&memref][..] {
                self.bases.insert(memref, self.base(source));
            }
        }
    }
}

/// Whether `value` is defined in the region of `place`, or in one around it.
fn is_in_scope(ir: &Ir, value: Value, place: Value) -> bool {
    let mut around = std::iter::successors(place.parent_region(ir), |region| region.parent_op(ir)?.parent_region(ir));
    around.any(|region| Some(region) == value.parent_region(ir))
}

/// Whether `op` is done with `memref` when it ends, and has not freed it.
fn only_borrows(ir: &Ir, op: Operation, memref: Value) -> bool {
    let is_stored =
        op.operands(ir).iter().any(|other| other.ty(ir).is_memref(ir) && other.ty(ir).element(ir) == memref.ty(ir));
    let hands_on = op.result_types(ir).iter().any(|ty| ty.is_memref(ir) || ty.is_tensor(ir))
        || op.has(ir, Traits::FORWARDS)
        || op.is::<memref::ExtractAlignedPointerAsIndexOp>(ir)
        || op.is::<UnrealizedConversionCastOp>(ir);
    !is_stored
        && !hands_on
        && op.effects(ir).is_some_and(|effects| effects.iter().all(|&(effect, _)| effect != Effect::Free))
}
