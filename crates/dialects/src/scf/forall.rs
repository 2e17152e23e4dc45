//! `scf.forall`, whose runs each fill in a part of some shared tensors.

use terrace_ir::declare::prelude::*;

use super::canonicalize::forall::*;
use super::parallel::expect_one_each;
use super::{Carried, print_carried};
use crate::shaped::{Mixed, MixedList, ShapeBuilder, split_mixed};
use crate::tensor::ParallelInsertSliceOp;

operations! {
    /// Runs its body for every point of a box, as if each were a thread, and gathers slices into its results.
    ForallOp = "scf.forall"(dynamic_lower_bounds: many(INDEX), dynamic_upper_bounds: many(INDEX), dynamic_steps: many(INDEX), outputs: many(RANKED_TENSOR))
        -> (results: many(ANY))
        attributes(
            static_lower_bounds "staticLowerBound": required(I64Array),
            static_upper_bounds "staticUpperBound": required(I64Array),
            static_steps "staticStep": required(I64Array),
            mapping: optional(Array),
        )
        regions(region: one(One))
    {
        traits: RECURSIVE | LOOP | FORWARDS | ALLOCATION_SCOPE,
        terminator: "scf.forall.in_parallel",
        parse: parse,
        print: print,
        example: "scf.forall (%i, %j) in (4, %n) {\n  memref.store %x, %buffer[%i, %j] : memref<4x?xf32>\n}",
        verify: verify_forall,
        canonicalize: [
            pattern!(measure_outputs), pattern!(share_uncast_tensors), pattern!(absorb_constant_bounds), pattern!(drop_idle_outputs),
            pattern!(drop_short_dimensions), pattern!(fix_single_counters),
        ],
    }

    /// Ends the body of `scf.forall`, and holds the updates that one run makes to the shared tensors.
    InParallelOp = "scf.forall.in_parallel"() regions(region: one(One)) {
        traits: PURE | TERMINATOR | NO_TERMINATOR | GRAPH_REGIONS,
        parents: ["scf.forall"],
        format: " $region$attributes",
        example: "%0 = scf.forall (%i) in (8) shared_outs(%rows = %empty) -> (tensor<8x4xf32>) {\n  scf.forall.in_parallel {\n    \
                  tensor.parallel_insert_slice %row into %rows[%i, 0] [1, 4] [1, 1] : tensor<4xf32> into tensor<8x4xf32>\n  }\n}",
        verify: verify_updates,
    }
}

impl ForallOp {
    /// The block that is run.
    pub fn body(self, ir: &Ir) -> Block {
        self.region(ir).entry(ir).expect("a loop has a body")
    }

    /// The number of loops.
    pub fn rank(self, ir: &Ir) -> usize {
        self.static_lower_bounds(ir).len()
    }

    /// The counter of each loop.
    pub fn induction_variables<'a>(self, ir: &'a Ir) -> &'a [Value] {
        &self.body(ir).arguments(ir)[..self.rank(ir)]
    }

    /// The arguments of the body that stand for the outputs.
    pub fn shared<'a>(self, ir: &'a Ir) -> &'a [Value] {
        &self.body(ir).arguments(ir)[self.rank(ir)..]
    }

    /// The operation that ends the body.
    pub fn in_parallel(self, ir: &Ir) -> InParallelOp {
        InParallelOp(self.body(ir).last(ir).expect("a body has a terminator"))
    }

    /// Where each loop starts.
    pub fn mixed_lower_bounds(self, ir: &Ir) -> Mixed {
        MixedList::new(self.static_lower_bounds(ir), self.dynamic_lower_bounds(ir)).entries(ir)
    }

    /// Where each loop stops.
    pub fn mixed_upper_bounds(self, ir: &Ir) -> Mixed {
        MixedList::new(self.static_upper_bounds(ir), self.dynamic_upper_bounds(ir)).entries(ir)
    }

    /// The step of each loop.
    pub fn mixed_steps(self, ir: &Ir) -> Mixed {
        MixedList::new(self.static_steps(ir), self.dynamic_steps(ir)).entries(ir)
    }

    /// The lower bounds, the upper bounds and the steps.
    pub fn bounds(self, ir: &Ir) -> [Mixed; 3] {
        [self.mixed_lower_bounds(ir), self.mixed_upper_bounds(ir), self.mixed_steps(ir)]
    }

    /// Changes those. The body must be given a counter for each step.
    pub fn set_bounds(self, ir: &mut Ir, bounds: &[Mixed; 3]) {
        let groups = ["dynamic_lower_bounds", "dynamic_upper_bounds", "dynamic_steps"];
        for ((group, name), entries) in groups.into_iter().zip(LISTS).zip(bounds) {
            let (values, numbers) = split_mixed(ir, entries);
            ir.set_operand_group(self, group, &values);
            ir.set_attribute(self, name, &numbers[..]);
        }
    }

    /// The insertions that each run makes into the shared tensors.
    pub fn updates(self, ir: &Ir) -> Vec<ParallelInsertSliceOp> {
        self.in_parallel(ir).find_all(ir)
    }

    /// Moves the body to the builder, as one run that sees `tensors` as the shared ones. Returns
    /// them with its slices inserted.
    pub fn inline_run(self, b: &mut Builder, counters: &[Value], tensors: &[Value]) -> Values {
        let (body, end, point) = (self.body(b), self.in_parallel(b), b.point);
        let updates = self.updates(b).into_iter().map(|update| (update, update.dest(b).position(b) - self.rank(b)));
        let (updates, mut updated) = (updates.collect::<Vec<_>>(), Values::from(tensors));
        b.inline_block(body, point, &[counters, tensors].concat());
        for (update, index) in updates {
            let (source, slice) = (update.source(b), update.mixed_slice(b));
            updated[index] = b.standing_for(update).insert_slice(source, updated[index], &slice);
        }
        b.erase(end);
        updated
    }

    /// Whether every loop counts from 0 in steps of 1.
    pub fn is_normalized(self, ir: &Ir) -> bool {
        let all_are = |list: Mixed, expected| list.iter().all(|entry| entry.as_integer(ir) == Some(expected));
        all_are(self.mixed_lower_bounds(ir), 0) && all_are(self.mixed_steps(ir), 1)
    }
}

/// The attributes that hold the lower bounds, the upper bounds and the steps.
const LISTS: [&str; 3] = ["staticLowerBound", "staticUpperBound", "staticStep"];

fn parse<'c>(p: &mut Parser<'_, 'c>, state: &mut OperationState<'c>) -> Result {
    let counters = p.list("(", ")", |p| p.argument(Type::INDEX))?;
    let list = |p: &mut Parser, word| {
        p.expect(word)?;
        let (location, list) = (p.here(), p.mixed_list("(", ")")?);
        expect_one_each(p, location, list.1.len(), counters.len()).map(|()| list)
    };
    let all = |number| (Operands::new(), smallvec![number; counters.len()]);
    let lists = match p.is("in") {
        true => [all(0), list(p, "in")?, all(1)],
        false => [list(p, "=")?, list(p, "to")?, list(p, "step")?],
    };
    for (name, (values, numbers)) in LISTS.into_iter().zip(lists) {
        state.set(p, name, &numbers[..]);
        p.add_operands_of(state, &values, Type::INDEX)?;
    }
    Carried::parse(p, state, "shared_outs")?.parse_body(p, state, counters)?;
    p.attributes(state)
}

fn print(p: &mut Printer, op: ForallOp) {
    let ir = p.ir;
    p.text(" (").values(op.induction_variables(ir));
    if op.is_normalized(ir) {
        p.text(") in (").mixed_list(op.dynamic_upper_bounds(ir), op.static_upper_bounds(ir));
    } else {
        p.text(") = (").mixed_list(op.dynamic_lower_bounds(ir), op.static_lower_bounds(ir));
        p.text(") to (").mixed_list(op.dynamic_upper_bounds(ir), op.static_upper_bounds(ir));
        p.text(") step (").mixed_list(op.dynamic_steps(ir), op.static_steps(ir));
    }
    print_carried(p.text(")"), "shared_outs", op.shared(ir), op.outputs(ir));
    p.text(" ").region(op.region(ir), RegionStyle::BODY.with_terminator(!op.outputs(ir).is_empty()));
    p.attributes(op, &LISTS);
}

fn verify_forall(ir: &Ir, op: ForallOp) -> Result {
    let (rank, outputs) = (op.rank(ir), ir.types_of(op.outputs(ir)));
    op.expect_types(ir, &outputs, &op.result_types(ir), "its result list")?;
    let passed: Types = std::iter::repeat_n(Type::INDEX, rank).chain(outputs).collect();
    op.expect_types(ir, &passed, &op.body(ir).argument_types(ir), "its body")?;
    let lists = [
        ("lower bound", op.dynamic_lower_bounds(ir), op.static_lower_bounds(ir)),
        ("upper bound", op.dynamic_upper_bounds(ir), op.static_upper_bounds(ir)),
        ("step", op.dynamic_steps(ir), op.static_steps(ir)),
    ];
    for (what, values, numbers) in lists {
        MixedList::new(numbers, values).verify(ir, *op, what, rank)?;
    }
    verify_mapping(ir, op)
}

/// A mapping names the hardware that runs each loop, and may add one mask.
fn verify_mapping(ir: &Ir, op: ForallOp) -> Result {
    let mapping = op.mapping(ir).unwrap_or_default();
    let mut masks = 0;
    for entry in mapping {
        match entry.kind(ir) {
            AttributeKind::Opaque { text, .. } => masks += usize::from(text.starts_with("mask")),
            _ => return Err(op.error(ir, format_args!("cannot map a loop to `{}`", entry.display(ir)))),
        }
    }
    let (mapped, rank) = (mapping.len() - masks, op.rank(ir));
    ensure!(
        ir,
        op,
        mapping.is_empty() || mapped == rank,
        "has {}, but its mapping is for {mapped}",
        counted(rank, "loop")
    );
    ensure!(ir, op, masks <= 1, "cannot have more than one mask in its mapping");
    Ok(())
}

fn verify_updates(ir: &Ir, op: InParallelOp) -> Result {
    let shared = op.enclosing::<ForallOp>(ir).expect("the verifier checks the parent").shared(ir);
    for update in op.children(ir) {
        // The update is not verified yet, so it may lack a destination.
        let (true, [_, destination, ..]) = (update.is::<ParallelInsertSliceOp>(ir), update.operands(ir)) else {
            return Err(
                op.error(ir, format_args!("holds only `tensor.parallel_insert_slice`, not `{}`", update.name(ir)))
            );
        };
        ensure!(
            ir,
            update,
            shared.contains(destination),
            "must insert into one of the `shared_outs` of its `scf.forall`"
        );
    }
    Ok(())
}
