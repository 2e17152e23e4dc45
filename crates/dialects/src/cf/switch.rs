//! `cf.switch`.

use std::ops::Range;

use terrace_ir::declare::prelude::*;

use super::canonicalize::{drop_default_cases, propagate_case, skip_empty_cases, take_known_case};

operations! {
    /// Jumps to the block whose case equals an integer, or else to a default block.
    SwitchOp = "cf.switch"(flag: one(INTEGER), default_arguments: many(ANY), case_arguments: many(ANY))
        attributes(case_values: optional(Elements), case_operand_segments: required(I32Array))
        successors(default_dest: one(default_arguments), case_dests: many(case_arguments))
    {
        traits: PURE | TERMINATOR | FORWARDS,
        directives: [Directive { name: "cases", parse: parse_cases, print: |p, op, _| print_cases(p, SwitchOp(op)) }],
        format: " $flag : $type(flag), [$cases(case_values, case_operand_segments)]$attributes",
        example: "cf.switch %n : i32, [\n  default: ^next,\n  1: ^next\n]\n^next:",
        successor_operands: |ir, op, index| passed_range(ir, SwitchOp(op), index),
        set_successor_operands: |ir, op, index, values| set_passed(ir, SwitchOp(op), index, values),
        verify: verify,
        canonicalize: [pattern!(take_known_case), pattern!(drop_default_cases), pattern!(skip_empty_cases), pattern!(propagate_case)],
    }
}

impl SwitchOp {
    /// The bits of each case.
    pub fn cases(self, ir: &Ir) -> Vec<u128> {
        self.case_values(ir)
            .and_then(|values| values.as_dense(ir))
            .map(|dense| dense.iter(ir).collect())
            .unwrap_or_default()
    }

    /// The bits, the block and the arguments of each case.
    pub fn case_targets(self, ir: &Ir) -> Vec<(u128, Block, Values)> {
        let mut passed = self.case_arguments(ir).iter().copied();
        let cases = self.cases(ir).into_iter().zip(self.case_dests(ir)).zip(self.case_operand_segments(ir));
        cases.map(|((bits, &dest), &size)| (bits, dest, passed.by_ref().take(size as usize).collect())).collect()
    }

    /// The number of the successor that a flag with these bits leads to.
    pub fn successor_for(self, ir: &Ir, bits: u128) -> usize {
        self.cases(ir).iter().position(|&case| case == bits).map_or(0, |case| case + 1)
    }
}

fn passed_range(ir: &Ir, op: SwitchOp, index: usize) -> Range<usize> {
    let default = 1..1 + op.default_arguments(ir).len();
    op.case_operand_segments(ir)[..index]
        .iter()
        .fold(default, |previous, &size| previous.end..previous.end + size as usize)
}

fn set_passed(ir: &mut Ir, op: SwitchOp, index: usize, values: &[Value]) {
    ir.splice_operands(op, 1 + index.min(1), passed_range(ir, op, index), values);
    if let Some(case) = index.checked_sub(1) {
        let mut sizes = op.case_operand_segments(ir).to_vec();
        sizes[case] = values.len() as i64;
        ir.set_attribute(op, "case_operand_segments", ir.dense_array_attribute(Type::I32, &sizes));
    }
}

fn parse_cases<'c>(p: &mut Parser<'_, 'c>, fields: &mut Fields<'_, 'c>, _: &[&str]) -> Result {
    let ty = fields.types("flag")[0];
    let mut target = |p: &mut Parser, group: &str| {
        p.expect(":")?;
        fields.state.successors.push(p.successor()?);
        if !p.is("(") {
            return Ok(0);
        }
        let (operands, types) =
            p.between("(", ")", |p| Ok((p.operands()?, if p.eat(":") { p.types()? } else { Types::new() })))?;
        fields.add_operands(group, &operands);
        fields.add_types(group, &types);
        Result::<_>::Ok(operands.len() as i64)
    };
    if !ty.is_integer(p) {
        return Err(p.error("`cf.switch` needs an integer flag"));
    }
    p.expect("default")?;
    target(p, "default_arguments")?;
    let (mut values, mut sizes) = (Vec::new(), Vec::new());
    while p.eat(",") {
        values.push(i128::from(p.integer()?) as u128);
        sizes.push(target(p, "case_arguments")?);
    }
    if !values.is_empty() {
        fields.set("case_values", p.dense_attribute(p.vector_type(&[values.len() as i64], ty), values));
    }
    fields.set("case_operand_segments", p.dense_array_attribute(Type::I32, &sizes));
    Ok(())
}

fn print_cases(p: &mut Printer, op: SwitchOp) {
    let ir = p.ir;
    let labels =
        ["default".to_string()].into_iter().chain(op.cases(ir).into_iter().map(|case| (case as u64).to_string()));
    for (index, label) in labels.enumerate() {
        let arguments = op.successor_operands(ir, index);
        p.text_if(index > 0, ",").newline().text("  ").text(&label).text(": ").successor(op.successors(ir)[index]);
        if !arguments.is_empty() {
            p.text("(").values(arguments).text(" : ").types_of(arguments).text(")");
        }
    }
    if op.case_values(ir).is_some() {
        p.newline();
    }
}

fn verify(ir: &Ir, op: SwitchOp) -> Result {
    let (count, sizes, flag) = (op.case_dests(ir).len(), op.case_operand_segments(ir), op.flag(ir).ty(ir));
    let is_split = sizes.len() == count
        && sizes.iter().all(|&size| size >= 0)
        && sizes.iter().sum::<i64>() == op.case_arguments(ir).len() as i64;
    ensure!(ir, op, is_split, "needs `case_operand_segments` to divide its case operands among its cases");
    let values = op
        .case_values(ir)
        .map(|values| values.as_dense(ir).map(|dense| (dense.ty.element(ir), dense.ty.element_count(ir))));
    let is_matched = values.map_or(count == 0, |values| values == Some((flag, Some(count as i64))));
    ensure!(
        ir,
        op,
        is_matched,
        "needs a case value of type `{}` for each of its {}",
        flag.display(ir),
        counted(count, "case")
    );
    Ok(())
}
