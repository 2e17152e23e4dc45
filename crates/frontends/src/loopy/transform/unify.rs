//! Finds a rule's body in expressions. The terms of a sum and the factors of a product may be in any order, and among others.

use terrace_ir::Result;

use crate::loopy::expr::{Expr, Head, Name};
use crate::loopy::kernel::Rule;
use crate::tirx::tree::BinaryOp;
use crate::{MAX_SIZE, bail};

pub struct Unifier<'r> {
    name: &'r Name,
    rule: &'r Rule,
    steps: usize,
}

type Bindings = Vec<(Name, Expr)>;

impl<'r> Unifier<'r> {
    pub fn new(name: &'r Name, rule: &'r Rule) -> Self {
        Self { name, rule, steps: MAX_SIZE }
    }

    /// An expression with an invocation of the rule wherever its body fits.
    pub fn extract(&mut self, expr: &Expr) -> Result<Expr> {
        let (template, mut bindings) = (&self.rule.body, Bindings::new());
        let (wanted, mut terms) = match commuting(template).filter(|_| template.head() == expr.head()) {
            Some(op) => (operands(template, op), operands(expr, op)),
            None => (vec![template], vec![expr]),
        };
        if !self.place(&wanted, &mut terms, &mut bindings)? {
            return match expr.head() {
                Head::Tagged(_) => expr.with_parts(|own| own.with_parts(|part| self.extract(part))),
                _ => expr.with_parts(|part| self.extract(part)),
            };
        }
        let argument =
            |name| bindings.iter().find(|(own, _)| own == name).map_or(Expr::name(name), |(_, value)| value.clone());
        let call = Expr::new(Head::Call(self.name.clone()), self.rule.parameters.iter().map(argument));
        terms.into_iter().try_fold(call, |all, term| Ok(Expr::new(expr.head().clone(), [all, self.extract(term)?])))
    }

    /// Takes from some terms one that fits each template.
    fn place(&mut self, templates: &[&Expr], terms: &mut Vec<&Expr>, bindings: &mut Bindings) -> Result<bool> {
        let Some((first, others)) = templates.split_first() else { return Ok(true) };
        for position in 0..terms.len() {
            let (term, known) = (terms.remove(position), bindings.len());
            if self.fits(first, term, bindings)? && self.place(others, terms, bindings)? {
                return Ok(true);
            }
            terms.insert(position, term);
            bindings.truncate(known);
        }
        Ok(false)
    }

    fn fits(&mut self, template: &Expr, expr: &Expr, bindings: &mut Bindings) -> Result<bool> {
        let Some(steps) = self.steps.checked_sub(1) else {
            bail!("this template takes more than the limit of {MAX_SIZE} steps to match")
        };
        self.steps = steps;
        if let Some(name) = template.as_name().filter(|name| self.rule.parameters.contains(name)) {
            bindings.push((name.clone(), expr.clone()));
            return Ok(bindings.iter().all(|(own, value)| own != name || value == expr));
        }
        if template.head() != expr.head() || template.parts().len() != expr.parts().len() {
            return Ok(false);
        }
        if let Some(op) = commuting(template) {
            let (wanted, mut terms) = (operands(template, op), operands(expr, op));
            if wanted.len() == terms.len() {
                return self.place(&wanted, &mut terms, bindings);
            }
        }
        template
            .parts()
            .iter()
            .zip(expr.parts())
            .try_fold(true, |so_far, (own, part)| Ok(so_far && self.fits(own, part, bindings)?))
    }
}

fn commuting(expr: &Expr) -> Option<BinaryOp> {
    if let &Head::Binary(op @ (BinaryOp::Add | BinaryOp::Mul)) = expr.head() { Some(op) } else { None }
}

fn operands(expr: &Expr, op: BinaryOp) -> Vec<&Expr> {
    if *expr.head() == Head::Binary(op) {
        expr.parts().iter().flat_map(|part| operands(part, op)).collect()
    } else {
        vec![expr]
    }
}
