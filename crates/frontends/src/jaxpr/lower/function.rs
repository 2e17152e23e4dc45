//! Makes functions: `main`, and one for each jaxpr that is called.

use std::cell::Cell;
use std::ops::Range;

use terrace_dialects::func::{FuncBuilder, FuncOp};
use terrace_dialects::stablehlo::{ArrayBuilder, ElementwiseBuilder, StablehloBuilder, token_type};
use terrace_ir::prelude::*;

use super::{ModuleContext, RuleContext};
use crate::jaxpr::{Aval, Dtype, JaxprId, Options, Parameters, Program};

/// The attribute by which hosts know an argument's name.
const NAME: &str = "terrace.name";

/// What every function takes before its own arguments, in this order. Optimisation drops what is not used.
pub struct Ambient {
    /// One for the index of the platform, if there are several.
    platforms: usize,
    pub variables: Vec<String>,
    /// The constants that the text leaves out, and which of them each jaxpr has.
    constants: Vec<Aval>,
    ranges: Vec<Range<usize>>,
}

impl Ambient {
    pub fn of(program: &Program, options: &Options) -> Self {
        let (mut constants, mut ranges) = (Vec::new(), Vec::new());
        for jaxpr in &program.jaxprs {
            let start = constants.len();
            constants.extend(jaxpr.variables[..jaxpr.inputs.start].iter().map(|variable| variable.aval.clone()));
            ranges.push(start..constants.len());
        }
        let main = program[program.main].avals_in();
        let mut variables: Vec<_> =
            main.iter().flat_map(|aval| &aval.shape).flat_map(|size| size.variables()).map(String::from).collect();
        variables.sort_unstable();
        variables.dedup();
        Self { platforms: usize::from(options.platforms.len() > 1), variables, constants, ranges }
    }

    /// The position of a dimension variable.
    pub fn position(&self, name: &str) -> Option<usize> {
        self.variables.binary_search_by(|own| own.as_str().cmp(name)).ok().map(|index| self.platforms + index)
    }
}

impl ModuleContext<'_> {
    pub(super) fn main(&self, b: &mut Builder) -> Result {
        let (program, ambient) = (self.program, &self.ambient);
        let (jaxpr, index) = (&program[program.main], vec![Aval::new(Dtype::Signed(32), &[]); ambient.platforms]);
        let (avals_in, avals_out) = (jaxpr.avals_in(), jaxpr.avals_out());
        let ctx = RuleContext {
            module: self,
            program,
            name_stack: "",
            traceback: b.location,
            primitive: "lambda",
            parameters: &Parameters::default(),
            inputs: &[],
            avals_in: &avals_in,
            avals_out: &avals_out,
            tokens_in: None,
            tokens_out: &Cell::new(None),
            ambient: &[],
            equation: &self.options.equation,
            platforms: &self.options.platforms,
        };
        self.names.borrow_mut().insert("main".into(), 1);
        let [inputs, results] =
            [[&index[..], &avals_in, &ambient.constants].concat(), avals_out.clone()].map(|avals| types(b, &avals));
        let main = function(b, "main", &inputs, &results, &mut |b, arguments| {
            let (index, rest) = arguments.split_at(index.len());
            let (inputs, constants) = rest.split_at(avals_in.len());
            let ambient = &[index, &RuleContext { inputs, ..ctx }.solve_variables(b)?, constants].concat();
            let mut token = ctx.is_ordered(program.main).then(|| b.after_all(&[]));
            RuleContext { ambient, ..ctx }.equations(b, program.main, inputs, &mut token)
        })?;
        // The main jaxpr is read last, so the names of its constants are the last.
        let inner = (0..ambient.ranges[program.main.0].start).map(|number| format!("constant_{number}"));
        let [constants, own] = [0..jaxpr.inputs.start, jaxpr.inputs.clone()]
            .map(|range| jaxpr.variables[range].iter().map(|variable| variable.name.clone()));
        let names = index.iter().map(|_| "platform_index".into()).chain(own).chain(inner).chain(constants);
        let annotation =
            |name: String| b.dictionary_attribute((name != "_").then(|| b.named_attribute(NAME, name.as_str())));
        let annotations = b.array_attribute(names.map(annotation));
        if !inputs.is_empty() {
            b.set_attribute(main, "arg_attrs", annotations);
        }
        Ok(())
    }
}

impl RuleContext<'_> {
    /// Calls one of the jaxprs in the parameters, which becomes a function called `name` the first time. If it has
    /// an ordered effect, that follows `token`, which is replaced by the one after it.
    pub fn call(
        &self,
        b: &mut Builder,
        id: JaxprId,
        name: &str,
        inputs: &[Value],
        token: &mut Option<Value>,
    ) -> Result<Values> {
        let passed = token.filter(|_| self.is_ordered(id));
        let callee = self.function(b, id, name, passed.is_some())?;
        let (name, (_, results)) = (callee.sym_name(b), callee.signature(b));
        let mut outputs = b.call(name, &[self.ambient, passed.as_slice(), inputs].concat(), results);
        if passed.is_some() {
            *token = outputs.pop();
        }
        Ok(outputs)
    }

    /// The function that [`call`](Self::call) calls. It takes the [ambient](Self::ambient) values, any token, and then the inputs.
    pub fn function(&self, b: &mut Builder, id: JaxprId, name: &str, has_token: bool) -> Result<FuncOp> {
        let key = (std::ptr::from_ref(self.program), id, self.platforms.to_vec());
        let known = self.module.functions.borrow().get(&key).copied();
        let callee = known.map_or_else(|| self.define(b, id, name, has_token), Ok)?;
        self.module.functions.borrow_mut().insert(key, callee);
        Ok(callee)
    }

    /// Calls a function that `body` builds, once for each name and types of inputs. It may use nothing but its arguments.
    pub fn call_shared<'c>(
        &self,
        b: &mut Builder<'_, 'c>,
        name: &'static str,
        inputs: &[Value],
        results: &[Type],
        body: Body<'_, 'c>,
    ) -> Result<Values> {
        let key = (name, b.types_of(inputs));
        let known = self.module.shared.borrow().get(&key).copied();
        let callee = known.map_or_else(|| self.private_function(b, name, &key.1, results, body), Ok)?;
        self.module.shared.borrow_mut().insert(key, callee);
        Ok(b.call(callee.sym_name(b), inputs, results))
    }

    /// An `i32` that is what `choice` gives for the platform that the code runs on.
    pub fn choose_by_platform(&self, b: &mut Builder, choice: &dyn Fn(&str) -> usize) -> Value {
        let (first, others) = self.platforms.split_first().expect("code is for some platform");
        let mut chosen = b.integer(Type::I32, choice(first) as i64);
        for platform in others.iter().filter(|platform| choice(platform) != choice(first)) {
            let position = self.module.options.platforms.iter().position(|own| own == platform).unwrap_or(0);
            let [position, own] = [position, choice(platform)].map(|number| b.integer(Type::I32, number as i64));
            let is_there = b.equal(self.ambient[0], position);
            chosen = b.select(is_there, own, chosen);
        }
        chosen
    }

    /// The values of the constants that a jaxpr binds but does not show.
    pub(super) fn omitted_constants(&self, ctx: &Context, id: JaxprId) -> Result<&[Value]> {
        let ambient = &self.module.ambient;
        if std::ptr::eq(self.program, self.module.program) {
            return Ok(&self.ambient[ambient.platforms + ambient.variables.len()..][ambient.ranges[id.0].clone()]);
        }
        self.require(ctx, self.program[id].inputs.start == 0, "has a rule with constants that have no values")
            .map(|()| &[][..])
    }

    fn define(&self, b: &mut Builder, id: JaxprId, name: &str, has_token: bool) -> Result<FuncOp> {
        let (jaxpr, token) = (&self.program[id], has_token.then(|| token_type(b)));
        let ambient: Types = self.ambient.iter().map(|value| value.ty(b)).collect();
        let inputs = [&ambient[..], token.as_slice(), &types(b, &jaxpr.avals_in())].concat();
        let results = [&types(b, &jaxpr.avals_out())[..], token.as_slice()].concat();
        let name_stack = &format!("{}jit({name})/", self.name_stack);
        self.private_function(b, name, &inputs, &results, &mut |b, arguments| {
            let (ambient, rest) = arguments.split_at(ambient.len());
            let (token, inputs) = rest.split_at(has_token.into());
            let mut token = token.first().copied();
            let outputs = RuleContext { ambient, name_stack, ..*self }.equations(b, id, inputs, &mut token)?;
            Ok(outputs.into_iter().chain(token).collect())
        })
    }

    fn private_function<'c>(
        &self,
        b: &mut Builder<'_, 'c>,
        name: &str,
        inputs: &[Type],
        results: &[Type],
        body: Body<'_, 'c>,
    ) -> Result<FuncOp> {
        let mut b = b.at(InsertionPoint::at_end(self.module.root.body(b)));
        let defined = function(&mut b, &self.unique_name(name), inputs, results, body)?;
        b.set_attribute(defined, "sym_visibility", "private");
        Ok(defined)
    }

    /// A name has no dot but the one before its number, so no two are the same.
    fn unique_name(&self, name: &str) -> String {
        let stem: String =
            name.chars().filter(|&character| character.is_ascii_alphanumeric() || character == '_').collect();
        let (stem, mut names) = (if stem.is_empty() { "unnamed".into() } else { stem }, self.module.names.borrow_mut());
        let count = names.entry(stem.clone()).or_default();
        match std::mem::replace(count, *count + 1) {
            0 => stem,
            earlier => format!("{stem}.{earlier}"),
        }
    }
}

type Body<'a, 'c> = &'a mut dyn FnMut(&mut Builder<'_, 'c>, &[Value]) -> Result<Values>;

fn function<'c>(
    b: &mut Builder<'_, 'c>,
    name: &str,
    inputs: &[Type],
    results: &[Type],
    body: Body<'_, 'c>,
) -> Result<FuncOp> {
    let mut outcome = Ok(());
    let function = b.function(name, inputs, results, |b, arguments| {
        body(b, arguments).map_err(|error| outcome = Err(error)).unwrap_or_default()
    });
    outcome.map(|()| function)
}

fn types(ctx: &Context, avals: &[Aval]) -> Types {
    avals.iter().map(|aval| aval.ty(ctx)).collect()
}
