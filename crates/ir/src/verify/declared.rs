//! Checks one operation against its declaration.

use crate::declare::{Arity, Blocks, Traits, ValueField};
use crate::{HashSet, Ir, Operation, Result, Type, Value, counted, ensure};

/// The kinds of plain operation, with their types and attributes, that have passed [`verify_fields`].
#[derive(Default)]
pub(super) struct Passed(HashSet<(usize, [u32; 8])>);

#[inline]
pub(super) fn verify(ir: &Ir, op: Operation, passed: &mut Passed) -> Result {
    let key = summary(ir, op);
    if key.is_none_or(|key| !passed.0.contains(&key)) {
        verify_fields(ir, op)?;
        passed.0.extend(key);
    }
    verify_placement(ir, op)?;
    if op.has(ir, Traits::SYMBOL) {
        verify_symbol(ir, op)?;
    }
    op.declaration(ir).verify.map_or(Ok(()), |check| check(ir, op))?;
    verify_branch(ir, op)
}

/// All that [`verify_fields`] looks at, if it is little.
#[inline]
fn summary(ir: &Ir, op: Operation) -> Option<(usize, [u32; 8])> {
    let (operands, results, properties) = (op.operands(ir), op.results(ir), op.properties(ir));
    let mut numbers = [0; 8];
    if operands.len() + results.len() + properties.len() >= numbers.len()
        || !op.regions(ir).is_empty()
        || !op.successors(ir).is_empty()
    {
        return None;
    }
    numbers[0] = (operands.len() << 8 | results.len()) as u32;
    let types = operands.iter().copied().chain(results).map(|value| value.ty(ir).index());
    let all = types.chain(properties.iter().map(|value| value.map_or(0, |value| value.index() + 1)));
    all.enumerate().for_each(|(position, number)| numbers[position + 1] = number as u32);
    Some((op.declaration(ir).address(), numbers))
}

fn verify_fields(ir: &Ir, op: Operation) -> Result {
    let (info, declaration) = (op.info(ir), op.declaration(ir));
    match info.segment_slot {
        Some(slot) => verify_segments(ir, op, slot)?,
        None => verify_count(
            ir,
            op,
            "operand",
            declaration.operands.iter().map(|field| field.arity),
            op.operands(ir).len(),
        )?,
    }
    verify_count(ir, op, "result", declaration.results.iter().map(|field| field.arity), op.results(ir).len())?;
    verify_count(ir, op, "region", declaration.regions.iter().map(|field| field.arity), op.regions(ir).len())?;
    verify_count(ir, op, "successor", declaration.successors.iter().map(|field| field.arity), op.successors(ir).len())?;
    for ((field, &value), &default) in declaration.attributes.iter().zip(op.properties(ir)).zip(&info.defaults) {
        match value {
            None => {
                ensure!(ir, op, !field.is_required, "needs the attribute `{}`, which is {}", field.key, field.summary);
            }
            Some(value) => {
                let fits = Some(value) == default || (field.accepts)(ir, value);
                ensure!(ir, op, fits, "{}", field.complaint(ir, value));
            }
        }
    }
    for (group, field) in declaration.operands.iter().enumerate() {
        op.operand_group(ir, group).iter().try_for_each(|&value| verify_type(ir, op, field, value))?;
    }
    for (group, field) in declaration.results.iter().enumerate() {
        op.result_group(ir, group).try_for_each(|value| verify_type(ir, op, field, value))?;
    }
    info.links.iter().try_for_each(|link| link.verify(ir, op))?;
    verify_block_counts(ir, op)?;
    if op.has(ir, Traits::ELEMENTWISE) && !op.has(ir, Traits::SAME_TYPE) {
        verify_elementwise(ir, op)?;
    }
    Ok(())
}

pub(super) fn verify_terminators(ir: &Ir, op: Operation) -> Result {
    let Some(expected) = op.declaration(ir).terminator else { return Ok(()) };
    for last in op.regions(ir).iter().filter_map(|region| region.entry(ir)?.last(ir)) {
        ensure!(
            ir,
            op,
            last.name(ir) == expected,
            "needs its regions to end with `{expected}`, not `{}`",
            last.name(ir)
        );
    }
    Ok(())
}

#[inline]
fn verify_count(ir: &Ir, op: Operation, noun: &str, arities: impl Iterator<Item = Arity>, count: usize) -> Result {
    let (mut least, mut varying, mut is_bounded) = (0, 0, true);
    for arity in arities {
        *if arity == Arity::One { &mut least } else { &mut varying } += 1;
        is_bounded &= arity != Arity::Many;
    }
    let qualifier = |word| if varying > 0 { word } else { "" };
    ensure!(ir, op, count >= least, "needs {}{}, but has {count}", qualifier("at least "), counted(least, noun));
    let most = least + varying;
    ensure!(
        ir,
        op,
        !is_bounded || count <= most,
        "needs {}{}, but has {count}",
        qualifier("at most "),
        counted(most, noun)
    );
    ensure!(
        ir,
        op,
        varying < 2 || (count - least).is_multiple_of(varying),
        "needs its {varying} groups of {noun}s to have one size"
    );
    Ok(())
}

fn verify_segments(ir: &Ir, op: Operation, slot: usize) -> Result {
    let fields = op.declaration(ir).operands;
    let sizes = op.properties(ir)[slot].and_then(|sizes| sizes.as_dense_array(ir, Type::I32)).unwrap_or_default();
    ensure!(
        ir,
        op,
        sizes.len() == fields.len(),
        "needs `operandSegmentSizes` to be an `array<i32>` of {} sizes",
        fields.len()
    );
    for (field, &size) in fields.iter().zip(sizes) {
        let fits = match field.arity {
            Arity::One => size == 1,
            Arity::Optional => size == 0 || size == 1,
            Arity::Many => size >= 0,
        };
        ensure!(ir, op, fits, "cannot have {size} operands as its `{}`", field.name);
    }
    let (total, count) = (sizes.iter().sum::<i64>(), op.operands(ir).len());
    ensure!(
        ir,
        op,
        total == count as i64,
        "has {}, but its `operandSegmentSizes` add up to {total}",
        counted(count, "operand")
    );
    Ok(())
}

#[inline]
fn verify_placement(ir: &Ir, op: Operation) -> Result {
    let parents = op.declaration(ir).parents;
    let is_placed = parents.is_empty() || op.parent_op(ir).is_some_and(|parent| parents.contains(&parent.name(ir)));
    ensure!(ir, op, is_placed, "must stand directly inside `{}`", parents.join("` or `"));
    ensure!(
        ir,
        op,
        !op.has(ir, Traits::TERMINATOR) || op.next(ir).is_none(),
        "is a terminator, so it must end its block"
    );
    Ok(())
}

#[inline]
fn verify_type(ir: &Ir, op: Operation, field: &ValueField, value: Value) -> Result {
    let (ty, constraint) = (value.ty(ir), &field.constraint);
    ensure!(
        ir,
        op,
        (constraint.accepts)(ir, ty),
        "needs its `{}` to be {}, not `{}`",
        field.name,
        constraint.summary,
        ty.display(ir)
    );
    Ok(())
}

#[inline]
fn verify_block_counts(ir: &Ir, op: Operation) -> Result {
    let fields = op.declaration(ir).regions;
    for (index, region) in op.regions(ir).iter().enumerate() {
        let field = &fields[index.min(fields.len() - 1)];
        let count = region.blocks(ir).take(2).count();
        ensure!(ir, op, field.blocks != Blocks::One || count == 1, "needs exactly one block in its `{}`", field.name);
        ensure!(
            ir,
            op,
            field.blocks != Blocks::AtMostOne || count <= 1,
            "needs at most one block in its `{}`",
            field.name
        );
        let is_hollow = field.blocks != Blocks::Any && region.entry(ir).is_some_and(|entry| entry.first(ir).is_none());
        ensure!(ir, op, !is_hollow || op.has(ir, Traits::NO_TERMINATOR), "needs a terminator in its `{}`", field.name);
    }
    Ok(())
}

fn verify_elementwise(ir: &Ir, op: Operation) -> Result {
    let is_container = |ty: &Type| ty.is_vector(ir) || ty.is_tensor(ir);
    let mut operands = op.operands(ir).iter().map(|value| value.ty(ir)).filter(is_container);
    let mut results = op.results(ir).map(|value| value.ty(ir));
    let Some(first) = operands.next() else {
        ensure!(ir, op, !results.any(|ty| is_container(&ty)), "has scalar operands, so its result must be a scalar");
        return Ok(());
    };
    for ty in operands.chain(results) {
        let fits = std::mem::discriminant(ty.kind(ir)) == std::mem::discriminant(first.kind(ir))
            && ty.has_compatible_shape(ir, first)
            && ty.scalable_dimensions(ir) == first.scalable_dimensions(ir);
        ensure!(
            ir,
            op,
            fits,
            "works element by element, so `{}` and `{}` must have one shape",
            first.display(ir),
            ty.display(ir)
        );
    }
    Ok(())
}

fn verify_symbol(ir: &Ir, op: Operation) -> Result {
    if op.symbol_name(ir).is_none() {
        return Ok(());
    }
    let visibility = op.attribute(ir, "sym_visibility").map_or(Some("public"), |visibility| visibility.as_str(ir));
    ensure!(
        ir,
        op,
        matches!(visibility, Some("public" | "private" | "nested")),
        "must be `public`, `private` or `nested`"
    );
    let has_table =
        op.parent_op(ir).is_none_or(|parent| parent.has(ir, Traits::SYMBOL_TABLE) || !parent.info(ir).is_registered());
    ensure!(ir, op, has_table, "defines a symbol, so it must stand directly inside a symbol table such as `module`");
    Ok(())
}

#[inline]
fn verify_branch(ir: &Ir, op: Operation) -> Result {
    for (index, successor) in op.successors(ir).iter().enumerate() {
        let (passed, expected) = (ir.types_of(op.successor_operands(ir, index)), successor.argument_types(ir));
        op.expect_types(ir, &passed, &expected, format_args!("its successor {index}"))?;
    }
    Ok(())
}

impl Operation {
    /// Checks that the values that this operation passes on are what `receiver` takes.
    pub fn expect_types(self, ir: &Ir, passed: &[Type], expected: &[Type], receiver: impl std::fmt::Display) -> Result {
        let list = |types: &[Type]| types.iter().map(|ty| ty.display(ir)).collect::<Vec<_>>().join(", ");
        ensure!(
            ir,
            self,
            passed == expected,
            "passes `({})`, but {receiver} takes `({})`",
            list(passed),
            list(expected)
        );
        Ok(())
    }
}
