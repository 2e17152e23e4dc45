//! Writes expressions and sets in isl's notation, with remainders and chained comparisons restored.

use super::Domain;
use crate::{Affine, Condition, Set, Term};
use std::cmp::Reverse;
use std::fmt::{self, Display, Formatter};

impl Display for Affine {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        Sum::new(self).fmt(formatter)
    }
}

impl Display for Condition {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        let mut sum = Sum::new(self.affine());
        if self.is_equality() && sum.terms.first().is_some_and(|term| term.coefficient < 0) {
            sum = sum.negated();
        }
        let (more, less) = sum.split(&|term| term.coefficient > 0);
        let less = less.negated();
        match (self.is_equality(), more.terms.is_empty(), less.terms.is_empty()) {
            (true, ..) => write!(formatter, "{more} = {less}"),
            (_, false, true) if less.constant == 1 => write!(formatter, "{more} > 0"),
            (_, false, true) => write!(formatter, "{more} >= {less}"),
            _ => {
                let (subject, limit) = sum.split(&|term| term.coefficient < 0);
                write!(formatter, "{} {}", subject.negated(), limit.as_upper_bound())
            }
        }
    }
}

impl Display for Set {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        let pieces = self.pieces.iter().map(|piece| match &clauses(piece)[..] {
            [] => "true".into(),
            clauses @ [_, _, ..] if self.pieces.len() > 1 => format!("({})", clauses.join(" and ")),
            clauses => clauses.join(" and "),
        });
        formatter.write_str(&if self.pieces.is_empty() { "false".into() } else { Vec::from_iter(pieces).join(" or ") })
    }
}

impl Display for Domain {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        if !self.parameters.is_empty() {
            write!(formatter, "[{}] -> ", self.parameters.join(", "))?;
        }
        match (self.dimensions.join(", "), self.set.is_plainly_universe()) {
            (tuple, true) if tuple.is_empty() => write!(formatter, "{{ : }}"),
            (tuple, false) if tuple.is_empty() => write!(formatter, "{{ : {} }}", self.set),
            (tuple, true) => write!(formatter, "{{ [{tuple}] }}"),
            (tuple, false) => write!(formatter, "{{ [{tuple}] : {} }}", self.set),
        }
    }
}

/// The conditions of a piece. Two inequalities that bound the same terms from both sides make a chain.
fn clauses(piece: &[Condition]) -> Vec<String> {
    let mut rest: Vec<_> = piece.iter().rev().map(|condition| (condition, Sum::new(condition.affine()))).collect();
    let mut clauses = Vec::new();
    while let Some((condition, sum)) = rest.pop() {
        let chains = rest.iter().enumerate().filter(|(_, other)| !condition.is_equality() && !other.0.is_equality());
        let chains = chains.filter_map(|(index, (_, other))| {
            // The best partner is the opposite inequality, and then the shortest and the earliest.
            let shared = sum.terms.iter().filter(|term| other.opposes(term)).count();
            let text = (shared > 0).then(|| chain(&sum, other).or_else(|| chain(other, &sum)))??;
            Some((shared, Reverse(other.terms.len()), index, text))
        });
        clauses.push(match chains.max() {
            Some((.., index, text)) => {
                rest.remove(index);
                text
            }
            None => condition.to_string(),
        });
    }
    clauses
}

/// `least <= subject <= most`, if the terms that one inequality adds are those that the other subtracts.
fn chain(lower: &Sum, upper: &Sum) -> Option<String> {
    let (subject, least) = lower.split(&|term| term.coefficient > 0);
    let (opposite, most) = upper.split(&|term| term.coefficient < 0);
    let is_shared =
        subject.terms.len() == opposite.terms.len() && subject.terms.iter().all(|own| opposite.opposes(own));
    let mut least = least.negated();
    let is_strict = least.constant == 1 && !least.terms.is_empty();
    least.constant -= i64::from(is_strict);
    (is_shared && !subject.terms.is_empty())
        .then(|| format!("{least} {} {subject} {}", if is_strict { "<" } else { "<=" }, most.as_upper_bound()))
}

/// An expression whose terms are already text.
#[derive(Clone)]
struct Sum {
    terms: Vec<Summand>,
    constant: i64,
}

#[derive(Clone)]
struct Summand {
    text: String,
    coefficient: i64,
    /// What goes before and after the text when a number multiplies it.
    product: [&'static str; 2],
}

impl Sum {
    fn new(affine: &Affine) -> Self {
        let (mut rest, mut remainders) = (affine.clone(), Vec::new());
        while let Some((remainder, without)) = take_remainder(&rest) {
            remainders.push(remainder);
            rest = without;
        }
        let mut constant = rest.constant_term();
        let plain = rest.terms().iter().map(|(term, coefficient)| {
            let (text, product) = match term {
                Term::Variable(name) => (name.to_string(), ["", ""]),
                Term::Floor(dividend, divisor) => {
                    // `floor((n - 1)/8)` reads better than `floor((n + 7)/8) - 1`.
                    let absorbs = constant == -coefficient && dividend.constant_term() > 0;
                    constant *= i64::from(!absorbs);
                    let dividend = dividend.clone() - divisor * i64::from(absorbs);
                    (format!("floor({}/{divisor})", operand(&dividend)), ["*", ""])
                }
            };
            Summand { text, coefficient: *coefficient, product }
        });
        let overflow =
            rest.is_poisoned().then(|| Summand { text: "<overflow>".into(), coefficient: 1, product: [""; 2] });
        Self { terms: remainders.into_iter().chain(plain).chain(overflow).collect(), constant }
    }

    fn negated(mut self) -> Self {
        self.terms.iter_mut().for_each(|term| term.coefficient *= -1);
        Self { constant: -self.constant, ..self }
    }

    /// The terms that pass a test, and the others with the constant.
    fn split(&self, test: &dyn Fn(&Summand) -> bool) -> (Self, Self) {
        let (passed, others) = self.terms.iter().cloned().partition(test);
        (Self { terms: passed, constant: 0 }, Self { terms: others, constant: self.constant })
    }

    fn opposes(&self, term: &Summand) -> bool {
        self.terms.iter().any(|own| own.coefficient == -term.coefficient && own.text == term.text)
    }

    fn as_upper_bound(&self) -> String {
        if self.constant == -1 { format!("< {}", Self { constant: 0, ..self.clone() }) } else { format!("<= {self}") }
    }
}

impl Display for Sum {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        let terms = self.terms.iter().map(|Summand { text, coefficient, product: [before, after] }| {
            let size = coefficient.abs();
            (*coefficient < 0, if size == 1 { text.clone() } else { format!("{size}{before}{text}{after}") })
        });
        let mut parts: Vec<_> = terms.collect();
        parts.sort_by_key(|part| part.0);
        if self.constant != 0 || parts.is_empty() {
            let leads = self.constant > 0 && parts.first().is_some_and(|part| part.0);
            parts.insert(if leads { 0 } else { parts.len() }, (self.constant < 0, self.constant.abs().to_string()));
        }
        parts.iter().enumerate().try_for_each(|(index, (is_negative, text))| {
            write!(formatter, "{}{text}", [["", "-"], [" + ", " - "]][index.min(1)][usize::from(*is_negative)])
        })
    }
}

/// Finds a floor that is shorter as part of a remainder. Gives that and the rest of the expression.
fn take_remainder(affine: &Affine) -> Option<(Summand, Affine)> {
    affine.terms().iter().rev().find_map(|(term, own)| {
        let Term::Floor(dividend, divisor) = term else { return None };
        let coefficient = (own % divisor == 0).then_some(-own / divisor)?;
        let rest = affine.clone() - dividend.clone().modulo(*divisor) * coefficient;
        (!rest.is_poisoned() && rest.terms().len() + 1 < affine.terms().len()).then(|| {
            (Summand { text: format!("{} mod {divisor}", operand(dividend)), coefficient, product: ["*(", ")"] }, rest)
        })
    })
}

fn operand(affine: &Affine) -> String {
    let is_bare = matches!(affine.terms(), [(_, 1)]) && affine.constant_term() == 0;
    if is_bare { affine.to_string() } else { format!("({affine})") }
}
