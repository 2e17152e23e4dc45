//! `index.cmp` and its predicate.

use terrace_ir::declare::AttributeClass;
use terrace_ir::declare::prelude::*;

use super::simplify::{compare_without_difference, fold_comparison};
use crate::arith::IntegerPredicate;
use crate::scalar::Scalar;

operations! {
    /// Compares two indices.
    CmpOp = "index.cmp"(lhs: one(INDEX), rhs: one(INDEX)) -> (result: one(BOOL)) attributes(pred: required(Predicate)) {
        traits: PURE,
        format: " $pred($lhs, $rhs)$attributes",
        example: "%0 = index.cmp ult(%a, %b)",
        interfaces: [&Scalar(|x| Ok(CmpOp(x.op).pred(x.ir).holds_for(x).into()))],
        fold: fold_comparison,
        canonicalize: [pattern!(compare_without_difference)],
    }
}

attribute_classes! {
    Predicate: IntegerPredicate = "a predicate such as `#index<cmp_predicate slt>`",
        |ctx, attribute| IntegerPredicate::get(ctx, *attribute.parameters(ctx, Predicate::NAME)?.first()?),
        parse |p| if p.token_kind() == TokenKind::Hash { p.attribute() } else { parse_word(p) },
        print |p, attribute| Predicate::get(p.ir.ctx, attribute).into_iter().for_each(|case| case.print_words(p));
}

impl Predicate {
    const NAME: &str = "index.cmp_predicate";

    /// The syntax of its attribute.
    pub const SYNTAX: Syntax<Attribute> =
        Syntax::new(Self::NAME, parse_word, |p, parameters| IntegerPredicate::print(p.text(" "), parameters[0]))
            .described("What `index.cmp` tests.", "#index<cmp_predicate ult>");

    /// The attribute that stands for `predicate` in this dialect.
    pub fn attribute(ctx: &Context, predicate: IntegerPredicate) -> Attribute {
        ctx.dialect_attribute(Self::NAME, &[predicate.attribute(ctx)])
    }
}

fn parse_word(p: &mut Parser) -> Result<Attribute> {
    IntegerPredicate::parse_words(p).map(|predicate| Predicate::attribute(p, predicate))
}
