//! Lowers the equations of a jaxpr, and checks what their rules give.

use std::cell::Cell;
use std::rc::Rc;

use terrace_dialects::stablehlo::{RegionBuilder, StablehloBuilder, are_compatible};
use terrace_ir::parse::Source;
use terrace_ir::prelude::*;
use terrace_ir::{LocationKind, Number, did_you_mean};

use super::RuleContext;
use crate::Statement;
use crate::jaxpr::aval::listed;
use crate::jaxpr::registry::Entry;
use crate::jaxpr::{Atom, Aval, Equation, JaxprId, Program, Python};

/// How many jaxprs may be lowered one inside another. That also ends one which calls itself.
const MAX_DEPTH: usize = 64;

impl RuleContext<'_> {
    /// Lowers one of the jaxprs in the parameters here, under a further name on the stack, and gives its outputs.
    /// If it has an ordered effect, that follows `token`, which is replaced by the one after it.
    pub fn lower(
        &self,
        b: &mut Builder,
        id: JaxprId,
        name: &str,
        inputs: &[Value],
        token: &mut Option<Value>,
    ) -> Result<Values> {
        match &self.program[id].name {
            // One that is shared is lowered once, or else nested sharing would multiply the work.
            Some(shared) => self.call(b, id, shared, inputs, token),
            None => RuleContext { name_stack: &format!("{}{name}/", self.name_stack), ..*self }
                .equations(b, id, inputs, token),
        }
    }

    /// Lowers the equation as other primitives: the text of a jaxpr that takes the same operands.
    pub fn expand(&self, b: &mut Builder, jaxpr: &str) -> Result<Values> {
        let known = self.module.definitions.borrow().get(jaxpr).cloned();
        let program = match known {
            Some(program) => program,
            None => Rc::new(
                Program::read(Source::new(self.primitive, jaxpr))
                    .map_err(|error| self.error(b, format_args!("has a rule with an error: {error}")))?,
            ),
        };
        self.module.definitions.borrow_mut().entry(jaxpr.into()).or_insert_with(|| program.clone());
        let (inner, mut token) = (RuleContext { program: &program, ..*self }, self.tokens_in);
        inner.passes(b, program.main, self.avals_in)?;
        let outputs = inner.lower(b, program.main, self.primitive, self.inputs, &mut token)?;
        self.tokens_out.set(token);
        Ok(outputs)
    }

    /// Checks that a jaxpr in the parameters takes these types.
    pub fn passes(&self, ctx: &Context, id: JaxprId, avals: &[Aval]) -> Result {
        let wanted = self.program[id].avals_in();
        self.require(
            ctx,
            wanted == avals,
            format_args!("passes {} to a jaxpr that takes {}", listed(avals), listed(&wanted)),
        )
    }

    /// Whether a jaxpr in the parameters has an ordered effect.
    pub fn is_ordered(&self, id: JaxprId) -> bool {
        let key = (std::ptr::from_ref(self.program), id);
        if let Some(&known) = self.module.effects.borrow().get(&key) {
            return known;
        }
        // What is too deep is refused when it is lowered.
        let depth = self.module.depth.replace(self.module.depth.get() + 1);
        self.module.effects.borrow_mut().insert(key, false);
        let is_ordered =
            depth <= MAX_DEPTH && self.program[id].equations.iter().any(|equation| self.has_ordered_effect(equation));
        self.module.depth.set(depth);
        self.module.effects.borrow_mut().insert(key, is_ordered);
        is_ordered
    }

    fn has_ordered_effect(&self, equation: &Equation) -> bool {
        *equation.parameters.value("ordered") == Python::Bool(true)
            || equation.parameters.jaxprs().into_iter().any(|id| self.is_ordered(id))
    }

    pub(super) fn equations(
        &self,
        b: &mut Builder,
        id: JaxprId,
        inputs: &[Value],
        token: &mut Option<Value>,
    ) -> Result<Values> {
        let (jaxpr, depth) = (&self.program[id], self.module.depth.get());
        self.require(
            b,
            depth < MAX_DEPTH,
            format_args!("is in more than {MAX_DEPTH} jaxprs, one inside another, which is the limit"),
        )?;
        let count = jaxpr.inputs.len();
        self.require(
            b,
            inputs.len() == count,
            format_args!("passes {} to a jaxpr that takes {count}", counted(inputs.len(), "value")),
        )?;
        let mut values = [self.omitted_constants(b, id)?, inputs].concat();
        self.module.depth.set(depth + 1);
        for equation in &jaxpr.equations {
            let avals_in: Vec<_> = equation.inputs.iter().map(|atom| jaxpr.aval(atom).clone()).collect();
            let avals_out: Vec<_> =
                jaxpr.variables[equation.outputs.clone()].iter().map(|variable| variable.aval.clone()).collect();
            let (tokens_in, tokens_out) = (token.filter(|_| self.has_ordered_effect(equation)), &Cell::new(None));
            let (primitive, parameters, traceback) =
                (&*equation.primitive, &equation.parameters, self.traceback_of(b, equation));
            let ctx = RuleContext {
                primitive,
                parameters,
                traceback,
                avals_in: &avals_in,
                avals_out: &avals_out,
                tokens_in,
                tokens_out,
                ..*self
            };

            let (first, b) = (b.operation_capacity(), &mut b.at(b.point));
            b.location = b.ctx.location(LocationKind::Name {
                name: b.identifier(&format!("{}{primitive}", self.name_stack)),
                child: traceback,
            });
            let inputs: Values = equation.inputs.iter().map(|atom| ctx.atom(b, atom, &values)).collect();
            values.extend(RuleContext { inputs: &inputs, ..ctx }.apply(b)?);
            if tokens_in.is_some() {
                *token = Some(
                    tokens_out
                        .get()
                        .ok_or_else(|| ctx.error(b, "has an ordered effect, but its rule gives no token"))?,
                );
            }
            ctx.annotate(b, first);
            if self.module.options.explains && std::ptr::eq(self.program, self.module.program) {
                let (lines, operations) = (equation.lines.clone(), first..b.operation_capacity());
                self.module.statements.borrow_mut().push(Statement { lines, operations, facts: ctx.facts(b) });
            }
        }
        self.module.depth.set(depth);
        Ok(jaxpr.outputs.iter().map(|atom| self.atom(b, atom, &values)).collect())
    }

    /// An equation of a rule's own jaxpr is at the equation that the rule is for.
    fn traceback_of(&self, ctx: &Context, equation: &Equation) -> Location {
        let (callee, caller) =
            (ctx.file_location(self.module.file, equation.place.0, equation.place.1), self.traceback);
        match () {
            () if !std::ptr::eq(self.program, self.module.program) => caller,
            () if self.name_stack.is_empty() => callee,
            () => ctx.location(LocationKind::CallSite { callee, caller }),
        }
    }

    fn atom(&self, b: &mut Builder, atom: &Atom, values: &[Value]) -> Value {
        match atom {
            Atom::Variable(position) => values[*position],
            Atom::Literal(bits, aval) => {
                let parts = Number::of(b, aval.dtype.ty(b)).map_or(1, |number| number.parts);
                self.constant(b, b.dense_attribute(aval.ty(b), bits[..parts].iter().copied()))
            }
        }
    }

    /// The rules for the platforms, each with those that it is for.
    fn rules(&self, ctx: &Context) -> Result<Vec<(&Entry, Vec<String>)>> {
        let (registry, mut found) = (self.module.rules, Vec::<(&Entry, Vec<String>)>::new());
        for platform in self.platforms {
            let Some(entry) = registry.find(self.primitive, platform) else {
                let known = registry.primitives().into_iter().map(|(name, _)| name);
                return Err(self
                    .error(ctx, format_args!("is not a primitive that has a lowering rule for {platform}"))
                    .hint(did_you_mean(self.primitive, known)));
            };
            match found.iter_mut().find(|(other, _)| std::ptr::eq(*other, entry)) {
                Some((_, platforms)) => platforms.push(platform.clone()),
                None => found.push((entry, vec![platform.clone()])),
            }
        }
        Ok(found)
    }

    /// Runs the rule, or branches on the platform if the rules differ.
    fn apply(&self, b: &mut Builder) -> Result<Values> {
        let rules = self.rules(b)?;
        if let [(entry, _)] = rules[..] {
            return self.checked(b, entry);
        }
        let mut branches = Vec::new();
        for (entry, platforms) in &rules {
            let ctx = RuleContext { platforms, tokens_out: &Cell::new(None), ..*self };
            let with_token =
                |values: Values| values.into_iter().chain(self.tokens_in.and(ctx.tokens_out.get())).collect();
            branches.push(self.region(b, &[], |b, _| ctx.checked(b, entry).map(with_token))?);
        }
        let index = self.choose_by_platform(b, &|platform| {
            rules.iter().position(|(_, own)| own.iter().any(|own| own == platform)).unwrap_or(0)
        });
        let mut results = b.case(index, &branches);
        self.tokens_out.set(results.drain(self.avals_out.len().min(results.len())..).next());
        Ok(results)
    }

    fn checked(&self, b: &mut Builder, entry: &Entry) -> Result<Values> {
        let (values, wanted) =
            ((entry.rule)(b, self)?, self.avals_out.iter().map(|aval| aval.ty(b)).collect::<Types>());
        let given: Types = values.iter().map(|value| value.ty(b)).collect();
        let is_right = |(&given, &wanted): (&Type, &Type)| {
            given.element(b) == wanted.element(b) && are_compatible(b, given, wanted)
        };
        if given.len() != wanted.len() || !given.iter().zip(&wanted).all(is_right) {
            let given: Vec<_> = given.iter().map(|ty| ty.display(b)).collect();
            let given = if given.is_empty() { "nothing".into() } else { given.join(", ") };
            return Err(self.error(
                b,
                format_args!(
                    "of {} gives {given}, but the equation says {}",
                    listed(self.avals_in),
                    listed(self.avals_out)
                ),
            ));
        }
        // Inference may know more of a size than the equation does, or less, and the equation has the last word.
        let exact = |(value, ty): (Value, Type)| {
            if value.ty(b) == ty {
                value
            } else {
                b.make::<terrace_dialects::stablehlo::ConvertOp>(&[value], &[], &[], &[ty])[0]
            }
        };
        let values: Values = values.into_iter().zip(wanted.iter().copied()).map(exact).collect();
        values.iter().zip(wanted).for_each(|(&value, ty)| b.set_type(value, ty));
        Ok(values)
    }

    /// Puts the equation's metadata on the operations from the one with the index `first` on.
    fn annotate(&self, b: &mut Builder, first: usize) {
        let metadata = &self.equation.xla_metadata;
        if !metadata.is_empty() {
            let entries =
                b.dictionary_attribute(metadata.iter().map(|(key, value)| b.named_attribute(key, value.as_str())));
            let block = b.point.block(b);
            let made = std::iter::successors(block.last(b), |op| op.previous(b)).take_while(|op| op.index() >= first);
            made.collect::<Vec<_>>()
                .into_iter()
                .for_each(|op| b.set_attribute(op, "mhlo.frontend_attributes", entries));
        }
    }

    fn facts(&self, ctx: &Context) -> Vec<(String, String)> {
        let rules = self.rules(ctx).unwrap_or_default();
        let mut variables: Vec<_> = self
            .avals_in
            .iter()
            .chain(self.avals_out)
            .flat_map(|aval| &aval.shape)
            .flat_map(|size| size.variables())
            .collect();
        variables.sort_unstable();
        variables.dedup();
        let facts = [
            ("Primitive", self.primitive.into()),
            ("Rule", rules.iter().map(|(entry, _)| entry.summary.as_str()).collect::<Vec<_>>().join(" ")),
            ("Name stack", format!("{}{}", self.name_stack, self.primitive)),
            ("Takes", listed(self.avals_in)),
            ("Gives", listed(self.avals_out)),
            ("Tokens", self.tokens_in.map_or("", |_| "one in and one out, to keep its effect in order").into()),
            ("Dimension variables", variables.join(", ")),
            ("Platforms", self.platforms.join(", ")),
        ];
        facts.into_iter().filter(|(_, text)| !text.is_empty()).map(|(heading, text)| (heading.into(), text)).collect()
    }
}
