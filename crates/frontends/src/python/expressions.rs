//! Evaluates expressions.

use std::rc::Rc;

use ruff_python_ast::{self as ast, Expr};
use ruff_text_size::Ranged;
use terrace_ir::{Diagnostic, Result, did_you_mean};

use super::{Arguments, Body, Evaluator, Items, Library, Operator, Value, builtins, format};
use crate::bail;

impl<'a, L: Library> Evaluator<'a, L> {
    pub fn evaluate(&mut self, expr: &'a Expr) -> Result<Value<'a, L>> {
        self.within(expr, |this| {
            let value = this.value_of(expr)?;
            if let Value::Object(object) = &value {
                L::evaluated(this, object, expr.range())?;
            }
            Ok(value)
        })
    }

    /// The value of an expression, as a `T`.
    pub fn read<T: super::FromValue<'a, L>>(&mut self, expr: &'a Expr) -> Result<T> {
        let value = self.evaluate(expr)?;
        self.within(expr, |_| value.to())
    }

    fn value_of(&mut self, expr: &'a Expr) -> Result<Value<'a, L>> {
        match expr {
            Expr::NoneLiteral(_) => Ok(Value::None),
            Expr::EllipsisLiteral(_) => Ok(Value::Ellipsis),
            Expr::BooleanLiteral(literal) => Ok(Value::Bool(literal.value)),
            Expr::NumberLiteral(literal) => number(&literal.value),
            Expr::StringLiteral(literal) => Ok(Value::Text(self.script.literal(
                literal.value.to_str(),
                literal.range,
                literal.value.first_literal_flags(),
            ))),
            Expr::FString(literal) => self.interpolate(literal),
            Expr::Name(name) => self.name(&name.id),
            Expr::Tuple(tuple) => Value::tuple(self.items(&tuple.elts)?),
            Expr::List(ast::ExprList { elts, .. }) | Expr::Set(ast::ExprSet { elts, .. }) => {
                Value::list(self.items(elts)?)
            }
            Expr::Dict(dictionary) => self.dictionary(&dictionary.items),
            Expr::ListComp(ast::ExprListComp { elt, generators, .. })
            | Expr::SetComp(ast::ExprSetComp { elt, generators, .. })
            | Expr::Generator(ast::ExprGenerator { elt, generators, .. }) => {
                self.comprehension(&[elt], generators).map(Value::List)
            }
            Expr::DictComp(ast::ExprDictComp { key: Some(key), value, generators, .. }) => {
                self.comprehension(&[key, value], generators).map(Value::Dict)
            }
            Expr::Slice(slice) => {
                let parts = [&slice.lower, &slice.upper, &slice.step]
                    .map(|part| part.as_deref().map_or(Ok(Value::None), |part| self.evaluate(part)));
                Items::new(parts.into_iter().collect::<Result<Vec<_>>>()?).map(Value::Slice)
            }
            Expr::Attribute(attribute) => {
                self.evaluate(&attribute.value).and_then(|value| self::attribute(value, &attribute.attr))
            }
            Expr::Subscript(subscript) => {
                let (value, key) = (self.evaluate(&subscript.value)?, self.evaluate(&subscript.slice)?);
                self.subscript(&value, key)
            }
            Expr::Call(call) => self.call_expression(call),
            Expr::Lambda(lambda) => self.function(lambda.parameters.as_deref(), Body::Expression(&lambda.body)),
            Expr::UnaryOp(unary) => self.apply(Operator::Unary(unary.op), &[&unary.operand]),
            Expr::BinOp(binary) => self.apply(Operator::Binary(binary.op), &[&binary.left, &binary.right]),
            Expr::BoolOp(chain) => self.logic(chain),
            Expr::Compare(chain) => self.comparison(chain),
            Expr::If(choice) => match self.evaluate(&choice.test)? {
                condition @ Value::Object(_) => {
                    let operands = [condition, self.evaluate(&choice.body)?, self.evaluate(&choice.orelse)?];
                    self.operate(Operator::Choose, &operands)
                }
                condition => self.evaluate(if condition.to()? { &choice.body } else { &choice.orelse }),
            },
            _ => bail!(
                "this Python is not supported: Terrace reads literals, names, operators, calls, subscripts, lambdas and comprehensions"
            ),
        }
    }

    fn name(&mut self, name: &str) -> Result<Value<'a, L>> {
        if let Some(value) = self.lookup(name) {
            return Ok(value.clone());
        }
        match name {
            "__name__" => Ok(Value::text("__main__")),
            _ if builtins::is_builtin(name) => Ok(Value::Path(name.into())),
            _ => L::undefined(self, name).map(Value::Object).ok_or_else(|| {
                let mut known: Vec<_> = self.scopes.iter().flat_map(|scope| scope.keys().map(|name| &**name)).collect();
                known.sort_unstable();
                Diagnostic::error(format_args!("`{name}` is not defined here")).hint(did_you_mean(name, known))
            }),
        }
    }

    fn apply(&mut self, operator: Operator, operands: &[&'a Expr]) -> Result<Value<'a, L>> {
        let operands = operands.iter().map(|operand| self.evaluate(operand)).collect::<Result<Vec<_>>>()?;
        self.operate(operator, &operands)
    }

    fn logic(&mut self, chain: &'a ast::ExprBoolOp) -> Result<Value<'a, L>> {
        let operator = if chain.op.is_and() { Operator::And } else { Operator::Or };
        let first = self.evaluate(&chain.values[0])?;
        chain.values[1..]
            .iter()
            .try_fold(first, |left, right| self.connect(operator, left, |this| this.evaluate(right)))
    }

    fn connect(
        &mut self,
        operator: Operator,
        left: Value<'a, L>,
        right: impl FnOnce(&mut Self) -> Result<Value<'a, L>>,
    ) -> Result<Value<'a, L>> {
        match left.truth() {
            Some(truth) if truth == (operator == Operator::Or) => Ok(left),
            Some(_) => right(self),
            None => right(self).and_then(|right| self.operate(operator, &[left, right])),
        }
    }

    fn comparison(&mut self, chain: &'a ast::ExprCompare) -> Result<Value<'a, L>> {
        let (mut left, mut outcome) = (self.evaluate(&chain.left)?, Value::Bool(true));
        for (&operator, right) in chain.ops.iter().zip(&chain.comparators) {
            outcome = self.connect(Operator::And, outcome, |this| {
                let right = this.evaluate(right)?;
                this.spend(right.bulk().size)?;
                this.operate(Operator::Compare(operator), &[std::mem::replace(&mut left, right.clone()), right])
            })?;
        }
        Ok(outcome)
    }

    fn items(&mut self, exprs: &'a [Expr]) -> Result<Vec<Value<'a, L>>> {
        let mut items = Vec::new();
        for expr in exprs {
            match expr {
                Expr::Starred(starred) => {
                    let spread = self.evaluate(&starred.value)?.iterate()?;
                    self.spend(spread.len())?;
                    items.extend(spread);
                }
                _ => items.push(self.evaluate(expr)?),
            }
        }
        Ok(items)
    }

    fn dictionary(&mut self, entries: &'a [ast::DictItem]) -> Result<Value<'a, L>> {
        let mut items = Vec::new();
        for entry in entries {
            match &entry.key {
                Some(key) => items.extend([self.evaluate(key)?, self.evaluate(&entry.value)?]),
                None => items.extend_from_slice(&self.spread(&entry.value)?),
            }
        }
        Items::new(items).map(Value::Dict)
    }

    /// The dictionary after a `**`.
    fn spread(&mut self, expr: &'a Expr) -> Result<Items<'a, L>> {
        match self.evaluate(expr)? {
            Value::Dict(items) => self.spend(items.len()).map(|()| items),
            other => other.unexpected("a dictionary"),
        }
    }

    fn comprehension(&mut self, results: &[&'a Expr], generators: &'a [ast::Comprehension]) -> Result<Items<'a, L>> {
        let mut items = Vec::new();
        self.scoped(|this| this.generate(results, generators, &mut items))?;
        Items::new(items)
    }

    fn generate(
        &mut self,
        results: &[&'a Expr],
        generators: &'a [ast::Comprehension],
        items: &mut Vec<Value<'a, L>>,
    ) -> Result {
        let Some((generator, inner)) = generators.split_first() else {
            return results.iter().try_for_each(|result| self.evaluate(result).map(|item| items.push(item)));
        };
        for item in self.evaluate(&generator.iter)?.iterate()? {
            self.assign(&generator.target, item)?;
            if generator.ifs.iter().try_fold(true, |holds, test| if holds { self.read(test) } else { Ok(false) })? {
                self.within(generator, |this| this.generate(results, inner, items))?;
            }
        }
        Ok(())
    }

    fn interpolate(&mut self, literal: &'a ast::ExprFString) -> Result<Value<'a, L>> {
        let mut text = String::new();
        for part in &literal.value {
            match part {
                ast::FStringPart::Literal(part) => text += &part.value,
                ast::FStringPart::FString(part) => text += &self.fields(&part.elements)?,
            }
        }
        self.spend(text.len() / 16)?;
        let flags = literal.value.f_strings().next().map_or(ast::FStringFlags::empty(), |first| first.flags);
        Ok(Value::Text(self.script.literal(&text, literal.range, flags)))
    }

    fn fields(&mut self, elements: &'a [ast::InterpolatedStringElement]) -> Result<String> {
        let mut text = String::new();
        for element in elements {
            match element {
                ast::InterpolatedStringElement::Literal(literal) => text += &literal.value,
                ast::InterpolatedStringElement::Interpolation(field) => {
                    let specification = field.format_spec.as_ref().map(|own| self.fields(&own.elements)).transpose()?;
                    let value = self.evaluate(&field.expression)?;
                    format::append(
                        &mut text,
                        &[&format::with_specification(&value, &specification.unwrap_or_default())?],
                    )?;
                }
            }
        }
        Ok(text)
    }

    pub fn subscript(&mut self, value: &Value<'a, L>, key: Value<'a, L>) -> Result<Value<'a, L>> {
        let (Value::Tuple(items) | Value::List(items) | Value::Dict(items)) = value else {
            return L::subscript(self, value, key);
        };
        let length = items.len() as i64;
        let from_start = |index: i64| if index < 0 { index + length } else { index };
        let found = match (value, &key) {
            (Value::Dict(_), _) => items.pairs().rfind(|(own, _)| own.equals(&key)).map(|(_, value)| value),
            (_, Value::Slice(slice)) => {
                let part = Items::new(positions(slice, length)?.map(|index| items[index].clone()))?;
                self.spend(part.len())?;
                return Ok(if matches!(value, Value::Tuple(_)) { Value::Tuple(part) } else { Value::List(part) });
            }
            _ => usize::try_from(from_start(key.to()?)).ok().and_then(|index| items.get(index)),
        };
        found.cloned().ok_or_else(|| Diagnostic::error(format_args!("there is no such item in {}", value.describe())))
    }

    pub fn arguments(&mut self, given: &'a ast::Arguments) -> Result<Arguments<'a, L>> {
        let mut arguments = Arguments::of(self.items(&given.args)?);
        for keyword in &given.keywords {
            match &keyword.arg {
                Some(name) => arguments.keywords.push((name.as_str().into(), self.evaluate(&keyword.value)?)),
                None => {
                    for (name, value) in self.spread(&keyword.value)?.pairs() {
                        arguments.keywords.push((name.to::<super::Text>()?.text, value.clone()));
                    }
                }
            }
        }
        Ok(arguments)
    }

    fn call_expression(&mut self, call: &'a ast::ExprCall) -> Result<Value<'a, L>> {
        let (callee, mut arguments) = (self.evaluate(&call.func)?, self.arguments(&call.arguments)?);
        self.call_range = call.range();
        let value = self.call(&callee, &mut arguments)?;
        arguments.finish(self.script.text(&*call.func)).map(|()| value)
    }

    pub fn call(&mut self, callee: &Value<'a, L>, arguments: &mut Arguments<'a, L>) -> Result<Value<'a, L>> {
        match callee {
            Value::Method(receiver, name) if !matches!(**receiver, Value::Object(_)) => {
                self.method(receiver, name, arguments)
            }
            Value::Path(path) if !L::overrides(self, path) => {
                self.builtin(path, arguments)?.map_or_else(|| L::call(self, callee, arguments), Ok)
            }
            Value::Path(_) | Value::Object(_) | Value::Method(..) | Value::Function(_) => {
                L::call(self, callee, arguments)
            }
            _ => callee.unexpected("something to call"),
        }
    }
}

/// The positions that a slice takes from a sequence.
fn positions<L: Library>(slice: &[Value<L>], length: i64) -> Result<impl Iterator<Item = usize> + use<L>> {
    let given = |part: &Value<L>| if let Value::None = part { Ok(None) } else { part.to::<i64>().map(Some) };
    let step = given(&slice[2])?.unwrap_or(1);
    let (least, most) = match step {
        0 => bail!("the step of a slice cannot be zero"),
        ..0 => (-1, length - 1),
        _ => (0, length),
    };
    let place = |index: i64| (if index < 0 { index + length } else { index }).clamp(least, most);
    let (first, last) = if step < 0 { (most, least) } else { (least, most) };
    let (start, stop) = (given(&slice[0])?.map_or(first, place), given(&slice[1])?.map_or(last, place));
    let all = std::iter::successors(Some(start), move |index| index.checked_add(step));
    Ok(all.take_while(move |&index| if step < 0 { index > stop } else { index < stop }).map(|index| index as usize))
}

fn number<'a, L: Library>(number: &ast::Number) -> Result<Value<'a, L>> {
    match number {
        ast::Number::Int(int) if let Some(value) = int.as_u64() => Ok(Value::Int(value.into())),
        ast::Number::Float(value) => Ok(Value::Float(*value)),
        _ => bail!("only floats, and integers of up to 64 bits, are supported as literals"),
    }
}

pub(super) fn path<'a, L: Library>(path: &str) -> Value<'a, L> {
    let constant = builtins::constant(path).map(Value::Float).or_else(|| L::constant(path).map(Value::Object));
    constant.unwrap_or_else(|| Value::Path(path.into()))
}

fn attribute<'a, L: Library>(value: Value<'a, L>, name: &str) -> Result<Value<'a, L>> {
    let field = match &value {
        Value::Path(parent) => Some(path(&format!("{parent}.{name}"))),
        Value::Object(object) => L::attribute(object, name)?,
        Value::Text(_) | Value::Dict(_) | Value::List(_) => None,
        _ => bail!("{} has no attribute `{name}`", value.describe()),
    };
    Ok(field.unwrap_or_else(|| Value::Method(Rc::new(value), name.into())))
}
