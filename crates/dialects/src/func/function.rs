//! Defining a function, and returning from one.

use terrace_ir::NamedAttribute;
use terrace_ir::declare::prelude::*;

operations! {
    /// Defines a function, or with no body declares one.
    FuncOp = "func.func"()
        attributes(
            sym_name: required(SymbolName),
            function_type: required(FunctionType),
            sym_visibility: optional(Text),
            arg_attrs: optional(ArrayOf<Dictionary>),
            res_attrs: optional(ArrayOf<Dictionary>),
            no_inline: flag(Unit),
        )
        regions(body: one(Any))
    {
        traits: ISOLATED | SYMBOL | AFFINE_SCOPE | ALLOCATION_SCOPE,
        default_dialect: "func",
        parse: parse,
        print: print,
        example: "func.func @twice(%x: i32) -> i32 {\n  %0 = arith.addi %x, %x : i32\n  return %0 : i32\n}",
        verify: verify,
    }

    /// Leaves a function, giving its results.
    ReturnOp = "func.return"(values: many(ANY)) {
        traits: PURE | TERMINATOR | FORWARDS,
        parents: ["func.func"],
        format: "$attributes{ $values : $type(values)}",
        example: "func.func @same(%x: i32) -> i32 {\n  func.return %x : i32\n}",
        verify: verify_return,
    }
}

impl FuncOp {
    /// The types of its arguments and of its results.
    pub fn signature<'c>(self, ir: &Ir<'c>) -> (&'c [Type], &'c [Type]) {
        self.function_type(ir).as_function(ir.ctx).unwrap_or_default()
    }

    /// Whether it is only declared here.
    pub fn is_external(self, ir: &Ir) -> bool {
        self.body(ir).entry(ir).is_none()
    }
}

/// Builds functions.
pub trait FuncBuilder<'c> {
    /// A public function that returns what `body` does.
    fn function(
        &mut self,
        name: &str,
        inputs: &[Type],
        results: &[Type],
        body: impl FnOnce(&mut Builder<'_, 'c>, &[Value]) -> Values,
    ) -> FuncOp;
    /// A call of the function called `name`.
    fn call(&mut self, name: &str, arguments: &[Value], results: &[Type]) -> Values;
}

impl<'c> FuncBuilder<'c> for Builder<'_, 'c> {
    fn function(
        &mut self,
        name: &str,
        inputs: &[Type],
        results: &[Type],
        body: impl FnOnce(&mut Builder<'_, 'c>, &[Value]) -> Values,
    ) -> FuncOp {
        let ty = self.function_type(inputs, results);
        let body = |b: &mut Builder<'_, 'c>, arguments: &[Value]| {
            let values = body(b, arguments);
            ReturnOp::build(b, &values).finish();
        };
        FuncOp::build(self).with("sym_name", name).with("function_type", ty).region(inputs, body).finish()
    }

    fn call(&mut self, name: &str, arguments: &[Value], results: &[Type]) -> Values {
        let callee = self.symbol_attribute(name);
        super::CallOp::build(self, arguments).with("callee", callee).returning(results).finish().results(self).collect()
    }
}

/// The attributes that the syntax itself spells out.
const WRITTEN: [&str; 5] = ["sym_name", "function_type", "sym_visibility", "arg_attrs", "res_attrs"];

fn parse<'c>(p: &mut Parser<'_, 'c>, state: &mut OperationState<'c>) -> Result {
    let ctx = p.ir.ctx;
    if p.is("private") || p.is("public") || p.is("nested") {
        state.set(ctx, "sym_visibility", p.advance());
    }
    state.set(ctx, "sym_name", p.symbol_name()?.as_str());
    let (mut named, mut is_named) = (Vec::new(), None);
    let input = |p: &mut Parser| match *is_named.get_or_insert(p.at_operand()) {
        is_named if is_named != p.at_operand() && (p.at_operand() || p.at_type()) => {
            Err(p.error("either every argument of a function has a name, or none has"))
        }
        true => p
            .typed_argument(true)
            .inspect(|argument| named.push(argument.clone()))
            .map(|argument| (argument.ty, argument.attributes)),
        false => annotated_type(p).and_then(|input| p.skip_location().map(|()| input)),
    };
    let inputs = p.list("(", ")", input)?;
    let results = match p.eat("->") {
        true if p.is("(") => p.list("(", ")", annotated_type)?,
        true => smallvec![(p.ty()?, Vec::new())],
        false => SmallVec::new(),
    };
    let location = p.here();
    let entries = if p.eat("attributes") { p.dictionary()? } else { Vec::new() };
    if let Some(name) = entries.iter().map(|entry| entry.name.as_str(ctx)).find(|name| WRITTEN[..3].contains(name)) {
        return Err(
            p.error_at(location, format_args!("`{name}` comes from the function's header, and cannot be given again"))
        );
    }
    state.set_all(ctx, &entries);
    let [inputs, results] = [("arg_attrs", inputs), ("res_attrs", results)].map(|(name, items)| {
        if items.iter().any(|(_, entries)| !entries.is_empty()) {
            state.set(
                ctx,
                name,
                ctx.array_attribute(items.iter().map(|(_, entries)| ctx.dictionary_attribute(entries.iter().copied()))),
            );
        }
        items.iter().map(|&(ty, _)| ty).collect::<Types>()
    });
    state.set(ctx, "function_type", ctx.function_type(&inputs, &results));
    let location = p.here();
    if !p.is("{") {
        let is_in_body = p.at_operand() || p.is("return");
        if is_in_body && state.get(ctx, "sym_visibility").is_none() {
            return Err(p.missing("`{`"));
        }
        p.empty_region(state);
    } else if p.region(state, &named)?.entry(p).is_none() {
        return Err(p.error_at(location, "a function's body cannot be empty: it needs at least a `return`"));
    }
    Ok(())
}

fn annotated_type(p: &mut Parser) -> Result<(Type, Vec<NamedAttribute>)> {
    Ok((p.ty()?, if p.is("{") { p.dictionary()? } else { Vec::new() }))
}

fn print(p: &mut Printer, op: FuncOp) {
    let ir = p.ir;
    let (inputs, results) = op.signature(ir);
    let annotation = |name, index: usize| {
        let dictionary = op.attribute(ir, name)?.as_array(ir)?[index];
        dictionary.as_dictionary(ir).filter(|entries| !entries.is_empty()).map(|_| dictionary)
    };
    let annotated = |p: &mut Printer, name, types: &[Type]| {
        p.list(types.iter().enumerate(), |p, (index, &ty)| {
            annotation(name, index).into_iter().fold(p.ty(ty), |p, entries| p.text(" ").attribute(entries))
        });
    };
    if let Some(visibility) = op.sym_visibility(ir) {
        p.text(" ").text(visibility);
    }
    p.text(" ").symbol_name(op.sym_name(ir)).text("(");
    match op.is_external(ir) {
        true => annotated(p, "arg_attrs", inputs),
        false => {
            _ = p.list(op.body(ir).arguments(ir).iter().enumerate(), |p, (index, &value)| {
                p.typed_argument(value, annotation("arg_attrs", index))
            })
        }
    }
    p.text(")");
    if (0..results.len()).any(|index| annotation("res_attrs", index).is_some()) {
        annotated(p.text(" -> ("), "res_attrs", results);
        p.text(")");
    } else {
        p.arrow_types(results);
    }
    p.keyword_attributes(op, &WRITTEN);
    if !op.is_external(ir) {
        p.text(" ").region(op.body(ir), RegionStyle::BODY);
    }
}

fn verify(ir: &Ir, op: FuncOp) -> Result {
    let (inputs, results) = op.signature(ir);
    ensure!(ir, op, !op.is_external(ir) || !op.is_public(ir), "has no body, so it must be `private`");
    verify_annotations(ir, op, op.arg_attrs(ir), inputs.len(), "argument", AttributeSite::Argument)?;
    verify_annotations(ir, op, op.res_attrs(ir), results.len(), "result", AttributeSite::Result)?;
    op.body(ir)
        .entry(ir)
        .map_or(Ok(()), |entry| op.expect_types(ir, inputs, &entry.argument_types(ir), "its first block"))
}

fn verify_annotations(
    ir: &Ir,
    op: FuncOp,
    all: Option<Vec<&[NamedAttribute]>>,
    count: usize,
    noun: &str,
    site: fn(usize) -> AttributeSite,
) -> Result {
    let Some(all) = all else { return Ok(()) };
    ensure!(ir, op, all.len() == count, "has {}, but attributes for {}", counted(count, noun), all.len());
    for (index, &entry) in
        all.iter().enumerate().flat_map(|(index, entries)| entries.iter().map(move |entry| (index, entry)))
    {
        let name = entry.name.as_str(ir);
        ensure!(ir, op, name.contains('.'), "only takes {noun} attributes that have a dialect's prefix, not `{name}`");
        if let Some(check) = ir.dialect_of(name).and_then(|dialect| dialect.verify_attribute) {
            check(ir, *op, site(index), entry)?;
        }
    }
    Ok(())
}

fn verify_return(ir: &Ir, op: ReturnOp) -> Result {
    let function = op.enclosing::<FuncOp>(ir).expect("the verifier checks the parent");
    op.expect_types(
        ir,
        &op.operand_types(ir),
        function.signature(ir).1,
        format_args!("the caller of `@{}`", function.sym_name(ir)),
    )
}
