//! What becomes of each operation of a loop that is vectorised, and whether the whole is worth it.

use terrace_dialects::arith::{IndexCastOp, MaxNumFOp, MinNumFOp};
use terrace_dialects::machine::has_vector_instruction;
use terrace_dialects::math::AbsIOp;
use terrace_dialects::scf::ForOp;
use terrace_ir::declare::Traits;
use terrace_ir::prelude::*;

use crate::analysis::{Access, Stride, Variation, lanes_of, typical_trips, weight};
use crate::lower::has_vector_formula;

/// How an operation is done for the iterations that share a vector.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// It is the same for all.
    Once,
    /// Only for the first, from whose address those of the others follow.
    First,
    /// For each by itself. That makes a load a gather, and a store a scatter.
    Lanes,
    Vector,
    /// An access of consecutive elements, from the last to the first.
    Reversed,
    /// A load of every other element, as two that overlap.
    Alternate,
    /// An index as a number, which goes up by this much from lane to lane.
    Count(i64),
}

/// The forms of all the operations in a loop.
pub struct Forms {
    pub lanes: usize,
    /// Whether any access is not of consecutive elements.
    pub gathers: bool,
    forms: HashMap<Operation, Form>,
}

bitflags::bitflags! {
    /// How the users of a value want it.
    #[derive(Clone, Copy, PartialEq, Default)]
    struct Demand: u8 {
        const FIRST = 1;
        const LANES = 2;
        const VECTOR = 4;
    }
}

impl Forms {
    /// Works from the last operation back, so that it is known how each result is wanted.
    pub fn of(ir: &Ir, repeated: ForOp, variation: &Variation) -> Result<Self, String> {
        let mut demands = HashMap::<Value, Demand>::default();
        let mut own = Self { lanes: 0, gathers: false, forms: HashMap::default() };
        let operations: Vec<_> = repeated.preorder(ir).skip(1).collect();
        for &op in operations.iter().rev() {
            let demand = op.results(ir).filter_map(|result| demands.get(&result).copied()).collect();
            let (form, access) = (choose(ir, op, variation, demand), Access::of(ir, op));
            let addresses = access.as_ref().map_or(0, |access| 1 + access.indices.len());
            let (data, address) = op.operands(ir).split_at(op.operands(ir).len() - addresses);
            let data = if op.is::<ForOp>(ir) { &data[3..] } else { data };
            let wanted = match form {
                Form::Once => continue,
                Form::First | Form::Count(_) => [Demand::FIRST; 2],
                Form::Lanes => [Demand::LANES; 2],
                Form::Vector | Form::Reversed | Form::Alternate => [Demand::VECTOR, Demand::FIRST],
            };
            for (values, wanted) in [data, address].into_iter().zip(wanted) {
                values.iter().for_each(|&value| *demands.entry(value).or_default() |= wanted);
            }
            if !matches!(form, Form::First | Form::Lanes) {
                let stored = access.as_ref().and_then(|access| access.stored);
                let compared = data.first().copied().filter(|_| form == Form::Vector && op.regions(ir).is_empty());
                for ty in op.results(ir).chain(stored).chain(compared).map(|value| value.ty(ir)) {
                    let is_mask = ty == Type::I1 && op.regions(ir).is_empty() && !op.has(ir, Traits::TERMINATOR);
                    let lanes = lanes_of(ty).or(is_mask.then_some(0));
                    own.lanes = own.lanes.max(lanes.ok_or("it carries a value that is not a number of 32 or 64 bits")?);
                }
            }
            own.gathers |= form == Form::Lanes && access.is_some();
            own.forms.insert(op, form);
        }
        own.weigh(ir, repeated, &operations, &demands).map(|()| own)
    }

    pub fn get(&self, op: Operation) -> Form {
        self.forms.get(&op).copied().unwrap_or(Form::Once)
    }

    fn weigh(
        &self,
        ir: &Ir,
        repeated: ForOp,
        operations: &[Operation],
        demands: &HashMap<Value, Demand>,
    ) -> Result<(), String> {
        let (lanes, mut before, mut after, mut worst) = (self.lanes.max(1) as u64, 0_u64, 0_u64, None);
        for &op in operations {
            let is_wanted =
                |demand| op.results(ir).any(|own| demands.get(&own).is_some_and(|all| all.contains(demand)));
            let (alone, is_access) = (weight(ir, op), Access::of(ir, op).is_some());
            let cost = match self.get(op) {
                // A load can go straight into a lane.
                Form::Lanes => lanes * (alone + u64::from(is_wanted(Demand::VECTOR) && !is_access)),
                Form::Once | Form::First => alone,
                _ => alone + lanes * u64::from(is_wanted(Demand::LANES)),
            };
            worst = worst.max((self.get(op) == Form::Lanes && cost > 0).then_some((cost, op)));
            let inner = op.ancestors(ir).take_while(|&outer| outer != *repeated).filter_map(|outer| outer.cast(ir));
            let runs = inner.fold(1_u64, |runs, inner| runs.saturating_mul(typical_trips(ir, inner))).min(1 << 32);
            before = before.saturating_add(runs * lanes * alone);
            after = after.saturating_add(runs * cost);
        }
        // A sum inside waits for itself, so running several at once pays even if it saves no instruction.
        let has_sums = operations.iter().any(|op| op.is::<ForOp>(ir) && !op.results(ir).is_empty());
        match worst {
            _ if lanes > 1 && after.saturating_mul(if has_sums { 3 } else { 5 }) <= before.saturating_mul(4) => Ok(()),
            Some((_, op)) => Err(match Access::of(ir, op) {
                Some(access) if lanes_of(access.value(ir).ty(ir)).is_some() => {
                    format!("{} does not reach consecutive elements", super::describe(ir, &access))
                }
                Some(_) => "its values are not numbers of 32 or 64 bits".into(),
                None => format!("`{}` has no vector instruction here", op.name(ir)),
            }),
            None => Err("it computes nothing that varies".into()),
        }
    }
}

fn choose(ir: &Ir, op: Operation, variation: &Variation, demand: Demand) -> Form {
    let is_number = |value: Value| lanes_of(value.ty(ir)).is_some();
    let is_scalar_only = !demand.is_empty() && !demand.contains(Demand::VECTOR);
    let by_lanes = if demand == Demand::FIRST { Form::First } else { Form::Lanes };
    if !op.regions(ir).is_empty() || op.has(ir, Traits::TERMINATOR) {
        return Form::Vector;
    }
    if !variation.changes(op.operands(ir), 0) {
        return Form::Once;
    }
    if let Some(access) = Access::of(ir, op) {
        return match variation.stride(ir, &access, 0) {
            _ if is_scalar_only || !is_number(access.value(ir)) => Form::Lanes,
            Stride::Forward => Form::Vector,
            Stride::Backward => Form::Reversed,
            _ if access.stored.is_none() && variation.alternates(ir, &access, 0) => Form::Alternate,
            Stride::Fixed | Stride::Scattered => Form::Lanes,
        };
    }
    if op.is::<IndexCastOp>(ir) && is_number(op.result(ir)) && !is_scalar_only {
        return variation.slope(ir, op.operands(ir)[0], 0).map_or(by_lanes, Form::Count);
    }
    let is_expanded = op.is::<MaxNumFOp>(ir) || op.is::<MinNumFOp>(ir) || op.is::<AbsIOp>(ir);
    let fits =
        op.operands(ir).iter().copied().chain(op.results(ir)).all(|own| is_number(own) || own.ty(ir) == Type::I1);
    let is_float = op.results(ir).any(|result| result.ty(ir).is_float(ir));
    let is_wide = fits && (is_expanded || has_vector_instruction(ir, op) || has_vector_formula(ir, op));
    if is_wide && (is_float || !is_scalar_only) { Form::Vector } else { by_lanes }
}
