//! Assignments, atomic updates, and calls of other kernels.

use terrace_ir::Result;

use super::Generator;
use crate::loopy::expr::{Expr, Head, Name};
use crate::loopy::kernel::{Action, Instruction, Kernel};
use crate::loopy::variable::Role;
use crate::tirx::tree::{self, BinaryOp, ExprKind, Layout, Loc, Stmt, StmtKind, TensorType, Type, Var};
use crate::tirx::{operators, prim, views};

impl Generator<'_> {
    pub(super) fn instruction(&mut self, instruction: &Instruction) -> Result<Stmt> {
        let (loc, values) = (&instruction.loc, instruction.value.items());
        if let Some(callee) = self.program.callee(instruction) {
            return self.call(callee, instruction);
        }
        if values.len() != instruction.assignees.len() {
            crate::bail!(
                "`{}` is not {}",
                instruction.value,
                terrace_ir::counted(instruction.assignees.len(), "value")
            );
        }
        let value =
            |(assignee, value): (&Expr, &Expr)| self.value(value, assignee.variable().map(|name| self.dtype(name)));
        match &instruction.assignees[..] {
            [assignee] if instruction.action == Action::Atomic => {
                Stmt::new(StmtKind::Evaluate { value: self.atomic(assignee, &values[0])? }, loc.clone())
            }
            [assignee] => self.store(assignee, value((assignee, &values[0]))?, loc),
            // All are computed before any is stored.
            assignees => {
                let (mut bindings, mut stores) = (Vec::new(), Vec::new());
                for (assignee, own) in assignees.iter().zip(values) {
                    let value = value((assignee, own))?;
                    let var = Var::new("next", value.dtype());
                    stores.push(self.store(assignee, var.expr(), loc)?);
                    bindings.push(Stmt::new(StmtKind::Bind { var, value }, loc.clone())?);
                }
                Stmt::new(StmtKind::Seq { seq: [bindings, stores].concat() }, loc.clone())
            }
        }
    }

    pub(super) fn store(&self, assignee: &Expr, value: tree::Expr, loc: &Loc) -> Result<Stmt> {
        let (dest, indices) = self.element(assignee)?;
        let value = prim::cast(value, dest.tensor_type()?.dtype)?;
        Stmt::new(StmtKind::Store { dest, indices, value }, loc.clone())
    }

    fn address(&self, element: &Expr) -> Result<tree::Expr> {
        let (tensor, indices) = self.element(element)?;
        prim::call(&operators::ADDRESS_OF, [prim::load(&tensor, indices)?])
    }

    fn atomic(&mut self, assignee: &Expr, value: &Expr) -> Result<tree::Expr> {
        let (address, dtype) = (self.address(assignee)?, self.element(assignee)?.0.tensor_type()?.dtype);
        if let (Head::Binary(BinaryOp::Add), [left, right]) = (value.head(), value.parts())
            && let Some(added) =
                [(left, right), (right, left)].into_iter().find_map(|(old, added)| (old == assignee).then_some(added))
            && !added.any(&|part| part == assignee)
            && let added = self.value(added, Some(dtype))?
            && prim::promoted(dtype, added.dtype()) == dtype
        {
            return prim::call(&operators::ATOMIC_ADD, [address, prim::cast(added, dtype)?]);
        }
        let (name, old) = (Name::from("the old value"), Var::new("old", dtype));
        self.values.insert(name.clone(), old.expr());
        let update = value.rewrite(&mut |part| {
            Ok(if part == *assignee { Expr::new(Head::Cast(dtype), [Expr::name(&name)]) } else { part })
        })?;
        let body = prim::cast(self.value(&update, Some(dtype))?, dtype)?;
        prim::call(
            &operators::ATOMIC_UPDATE,
            [address, tree::Expr::new(ExprKind::Lambda { vars: vec![old], body }, Type::Missing)?],
        )
    }

    fn call(&self, callee: &Kernel, call: &Instruction) -> Result<Stmt> {
        let function = self.module.function(&callee.name).expect("a callee is generated first");
        let (mut statements, mut arguments) = (Vec::new(), Vec::new());
        for ((name, param), passed) in callee.arguments.iter().zip(&function.params).zip(callee.passed(call)?) {
            if callee.variables[name].role == Role::Value {
                arguments.push(prim::cast(self.value(passed, Some(param.dtype()))?, param.dtype())?);
                continue;
            }
            let value = self.view(passed)?;
            let var = Var::new(name, value.ty().clone());
            arguments.push(var.expr());
            statements.push(Stmt::new(StmtKind::Bind { var, value }, call.loc.clone())?);
        }
        let value = prim::typed_call(function.global(&callee.name), arguments, Type::NOTHING)?;
        statements.push(Stmt::new(StmtKind::Evaluate { value }, call.loc.clone())?);
        Stmt::new(StmtKind::Seq { seq: statements }, call.loc.clone())
    }

    /// A sub-array as a tensor on the same memory.
    fn view(&self, passed: &Expr) -> Result<tree::Expr> {
        let (swept, element) = self.kernel.sweep(passed)?;
        let starts: Vec<_> = swept.iter().map(|(iname, span)| ((*iname).clone(), Expr::from(&span.start))).collect();
        let first = element.substitute(&starts)?;
        let tensor = self.element(&first)?.0;
        let (ty, mut digits) = (tensor.tensor_type()?, Vec::new());
        for (iname, span) in &swept {
            let slopes =
                element.parts().iter().map(|subscript| subscript.affine().map_or(0, |own| own.coefficient(iname)));
            let stride = slopes.zip(views::strides(ty)?).try_fold(prim::index(0), |sum, (slope, stride)| {
                prim::add(sum, prim::mul(stride, prim::index(slope))?)
            })?;
            digits.push((prim::max(self.index(&Expr::from(&span.length))?, prim::index(0))?, stride));
        }
        let shape = digits.iter().map(|(size, _)| size.clone()).collect();
        let view = TensorType { shape, layout: Some(Layout::strided(digits, None)), ..ty.clone() };
        prim::typed_call(operators::DECL_TENSOR.expr(), [self.address(&first)?], view.into())
    }
}
