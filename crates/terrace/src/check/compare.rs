//! Compares the answer of a stage with that of the input.

use terrace_host::{Array, Element, Outputs, Parameter, Signature};
use terrace_interpreter::{Cause, Finished, Stop};
use terrace_ir::Result;

use super::Verdict;
use super::tolerance::is_close;

/// All that a run shows.
pub struct Answer {
    pub outcome: Result<Finished, Stop>,
    pub printed: String,
}

impl Answer {
    /// Compiled code gives every element a value, and does not say what kind of fault stopped it.
    pub fn compiled(outputs: Result<Outputs>, printed: String) -> Self {
        let finish =
            |outputs| Finished { outputs, undefined_results: Vec::new(), undefined_arguments: Vec::new(), steps: 0 };
        Self {
            outcome: outputs.map(finish).map_err(|diagnostic| Stop { cause: Cause::Assertion, diagnostic }),
            printed,
        }
    }
}

/// What stages are held to.
pub struct Comparison {
    pub signature: Signature,
    pub expected: Answer,
    /// Whether floats must agree to the bit.
    pub is_exact: bool,
}

/// An output, and whether each of its elements has no value.
type Output<'a> = (&'a Array, &'a [bool]);

impl Comparison {
    pub fn verdict(&self, signature: &Signature, answer: &Answer) -> Verdict {
        let types = |signature: &Signature| {
            [&signature.parameters, &signature.results]
                .map(|list| list.iter().map(|parameter| parameter.element).collect::<Vec<_>>())
        };
        if types(signature) != types(&self.signature) {
            return Verdict::Skipped("the function's signature has changed".into());
        }
        let mut verdicts = match (&self.expected.outcome, &answer.outcome) {
            (_, Err(stop)) if matches!(stop.cause, Cause::Unsupported | Cause::Inputs) => {
                return Verdict::Skipped(stop.to_string());
            }
            (Ok(_), Err(stop)) => return Verdict::Changed(format!("the run now stops: {stop}")),
            (Err(stop), Ok(_)) => return Verdict::Changed(format!("the run no longer stops: {stop}")),
            (Err(_), Err(_)) => Vec::new(),
            (Ok(old), Ok(new)) => {
                let parameters = self.signature.results.iter().chain(&self.signature.parameters);
                // A tensor that has become a buffer may be written over, since nobody reads it again.
                let is_shown =
                    |index: usize, parameter: &Parameter| index < self.signature.results.len() || parameter.is_written;
                let pairs = parameters.zip(outputs(old).zip(outputs(new))).enumerate();
                let pairs = pairs.filter(|(index, (parameter, _))| is_shown(*index, parameter));
                pairs.map(|(_, (parameter, (old, new)))| self.arrays(&parameter.name, old, new)).collect()
            }
        };
        verdicts.push(self.texts(&self.expected.printed, &answer.printed));
        worst(verdicts.into_iter())
    }

    fn arrays(&self, name: &str, (old, was_undefined): Output, (new, is_undefined): Output) -> Verdict {
        if old.shape != new.shape {
            return Verdict::Changed(format!("`{name}` was a {}, and is now a {}", old.type_name(), new.type_name()));
        }
        let (part, parts) = (old.element.part(), old.element.parts());
        let defined = || (0..old.count() * parts).filter(|number| was_undefined.get(number / parts) != Some(&true));
        let sizes = defined().filter_map(|number| part.decode(old.bits(number))).map(f64::abs);
        let scale = sizes.filter(|size| size.is_finite()).fold(0.0, f64::max);
        let differs =
            |&number: &usize| old.bits(number) != new.bits(number) || is_undefined.get(number / parts) == Some(&true);
        let verdict = |number: usize| {
            let (position, [before, after]) = (number / parts, [old, new].map(|array| part.decode(array.bits(number))));
            let was = format!("`{name}{}` was {}", subscript(&old.shape, position), old.text(position));
            match is_undefined.get(position) {
                Some(true) => Verdict::Changed(format!("{was}, and is now poison or uninitialised")),
                _ => self.numbers(part, before.zip(after), scale, format!("{was}, and is now {}", new.text(position))),
            }
        };
        worst(defined().filter(differs).map(verdict))
    }

    fn texts(&self, old: &str, new: &str) -> Verdict {
        let (mut old, mut new) = (old.lines().map(without_layout), new.lines().map(without_layout));
        let lines = std::iter::from_fn(|| Some((old.next(), new.next())).filter(|pair| *pair != (None, None)));
        let verdict = |((old, new), line): ((Option<String>, Option<String>), u64)| {
            let quote = |text: &Option<String>| text.as_ref().map_or("missing".into(), |text| format!("`{text}`"));
            let difference = format!("line {line} of what it prints was {}, and is now {}", quote(&old), quote(&new));
            let [old, new] = [&old, &new].map(|text| {
                text.iter().flat_map(|text| text.split([' ', ',', '(', ')', '[', ']'])).collect::<Vec<_>>()
            });
            let scale = old
                .iter()
                .filter_map(|word| word.parse().ok())
                .map(f64::abs)
                .filter(|size| size.is_finite())
                .fold(0.0, f64::max);
            let words = old.iter().zip(&new).filter(|(old, new)| old != new);
            let verdicts = words.map(|(old, new)| {
                self.numbers(Element::F32, old.parse().ok().zip(new.parse().ok()), scale, difference.clone())
            });
            match worst(verdicts) {
                rounding @ Verdict::Rounding(_) if old.len() == new.len() => rounding,
                _ => Verdict::Changed(difference),
            }
        };
        worst(lines.zip(1..).filter(|((old, new), _)| old != new).map(verdict))
    }

    /// For two numbers whose bits differ. They are given if they are floats.
    fn numbers(&self, ty: Element, floats: Option<(f64, f64)>, scale: f64, difference: String) -> Verdict {
        match floats {
            Some((old, new)) if old.is_nan() && new.is_nan() => Verdict::Same,
            Some((old, new)) if !self.is_exact && is_close(ty, old, new, scale) => Verdict::Rounding(difference),
            _ => Verdict::Changed(difference),
        }
    }
}

/// The results, and then the arguments.
fn outputs(finished: &Finished) -> impl Iterator<Item = Output<'_>> {
    let lists = [
        (&finished.outputs.results, &finished.undefined_results),
        (&finished.outputs.arguments, &finished.undefined_arguments),
    ];
    lists.into_iter().flat_map(|(arrays, masks)| {
        arrays.iter().enumerate().map(|(index, array)| (array, masks.get(index).map_or(&[][..], Vec::as_slice)))
    })
}

/// The first change, or else the first rounding.
fn worst(verdicts: impl Iterator<Item = Verdict>) -> Verdict {
    let mut worst = Verdict::Same;
    for verdict in verdicts {
        match verdict {
            Verdict::Changed(_) => return verdict,
            _ if worst == Verdict::Same => worst = verdict,
            _ => {}
        }
    }
    worst
}

fn subscript(shape: &[usize], position: usize) -> String {
    let index =
        |dimension: usize| (position / shape[dimension + 1..].iter().product::<usize>() % shape[dimension]).to_string();
    if shape.is_empty() {
        String::new()
    } else {
        format!("[{}]", (0..shape.len()).map(index).collect::<Vec<_>>().join(", "))
    }
}

/// Where bufferization puts a tensor is no part of the answer, but `printMemrefF32` shows it.
fn without_layout(line: &str) -> String {
    let parts =
        line.split_once(" offset = ").zip(line.split_once(" sizes = ")).filter(|_| line.contains("Memref base@"));
    parts.map_or(line.into(), |((head, _), (_, tail))| {
        format!("{head} sizes = {}", tail.split(" strides").next().unwrap_or(tail))
    })
}
