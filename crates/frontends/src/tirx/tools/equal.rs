//! Structural equality, up to the names of variables and the places that nodes were written at.

use std::fmt;

use terrace_ir::{HashMap, HashSet};

use super::listing::summary;
use crate::tirx::tree::{Any, ExprKind, Fields, Loc, Var};

/// The first place at which two trees differ.
#[derive(Clone, Debug)]
pub struct Difference {
    /// The way there, such as `<root>.body.seq[0].value.b`.
    pub path: String,
    /// What each side has there.
    pub sides: [String; 2],
    /// Where each side was written, as nearly as is known.
    pub locations: [Loc; 2],
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "at {}: {} against {}", self.path, self.sides[0], self.sides[1])
    }
}

/// Where two trees first differ, unless they are equal. Variables are paired as they are first met.
pub fn first_difference(left: &Any, right: &Any) -> Option<Difference> {
    let difference = Pairing::default().compare(left, right).err()?;
    Some(Difference { path: format!("<root>{}", difference.path), ..*difference })
}

#[derive(Default)]
struct Pairing {
    partners: HashMap<Var, Var>,
    taken: HashSet<Var>,
}

type Outcome = Result<(), Box<Difference>>;

fn expect(holds: bool, left: &Any, right: &Any) -> Outcome {
    let sides = || [left, right].map(summary);
    if holds {
        Ok(())
    } else {
        Err(Box::new(Difference { path: String::new(), sides: sides(), locations: Default::default() }))
    }
}

fn within(step: impl Fn() -> String, outcome: Outcome) -> Outcome {
    outcome.map_err(|difference| Box::new(Difference { path: step() + &difference.path, ..*difference }))
}

/// What a key of a map is matched by.
fn label(key: &Any) -> String {
    match key {
        Any::Expr(expr) if let ExprKind::Global { name_hint } = expr.kind() => format!("{name_hint:?}"),
        _ => summary(key),
    }
}

impl Pairing {
    fn compare(&mut self, left: &Any, right: &Any) -> Outcome {
        if let (Any::Expr(one), Any::Expr(other)) = (left, right)
            && let Some((one, other)) = one.as_var().zip(other.as_var())
        {
            if self.partners.contains_key(&one) || !self.taken.insert(other.clone()) {
                return expect(self.partners.get(&one) == Some(&other), left, right);
            }
            self.partners.insert(one, other);
        }
        match (left, right) {
            (Any::Array(one), Any::Array(other)) => {
                for (index, (one, other)) in one.iter().zip(other.iter()).enumerate() {
                    within(|| format!("[{index}]"), self.compare(one, other))?;
                }
                let shared = one.len().min(other.len());
                let [left, right] = [one, other].map(|items| items.get(shared).unwrap_or(&Any::None));
                within(|| format!("[{shared}]"), expect(one.len() == other.len(), left, right))
            }
            (Any::Map(one), Any::Map(other)) => {
                let by_key: HashMap<_, _> = other.iter().map(|(key, value)| (label(key), value)).collect();
                for (key, value) in one.iter() {
                    within(
                        || format!("[{}]", label(key)),
                        self.compare(value, by_key.get(&label(key)).unwrap_or(&&Any::None)),
                    )?;
                }
                expect(one.len() == other.len(), left, right)
            }
            (Any::Float(one), Any::Float(other)) => {
                expect(one.to_bits() == other.to_bits() || one.is_nan() && other.is_nan(), left, right)
            }
            _ => match left.node().zip(right.node()) {
                Some(((key, one), (other_key, other))) => {
                    let outcome = expect(key == other_key, left, right).and_then(|()| self.fields(key, &one, &other));
                    outcome.map_err(|difference| place(difference, [&one, &other]))
                }
                None => expect(left.kind() == right.kind() && summary(left) == summary(right), left, right),
            },
        }
    }

    fn fields(&mut self, key: &str, left: &Fields, right: &Fields) -> Outcome {
        for ((name, one), (_, other)) in left.0.iter().zip(right.0.iter()) {
            let is_skipped = matches!(
                (key, &**name),
                (_, "loc" | "global_var_map_") | ("ir.Var", "name") | ("ir.GlobalVar" | "tirx.Function", "ty")
            );
            if !is_skipped {
                within(|| format!(".{name}"), self.compare(one, other))?;
            }
        }
        Ok(())
    }
}

fn place(mut difference: Box<Difference>, nodes: [&Fields; 2]) -> Box<Difference> {
    for (location, fields) in difference.locations.iter_mut().zip(nodes) {
        if matches!(location, Loc::Unknown) {
            *location = fields.get("loc").unwrap_or_default();
        }
    }
    difference
}
