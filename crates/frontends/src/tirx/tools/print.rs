//! Writes a module as a TIRx script.

use terrace_ir::HashMap;

use super::print_expr::list;
use crate::Traced;
use crate::python::quote;
use crate::tirx::tree::{
    Any, Attributes, AxisKind, Dtype, Expr, ExprKind, Field, ForKind, Function, Module, NameSupply, Stmt, StmtKind,
    Target, Type, Var,
};

const RESERVED: &str = "T I Module range False None True and as assert async await break class continue def del elif else except finally for \
                        from global if import in is lambda nonlocal not or pass raise return try while with yield";

/// A script that reads back as the same tree. TIRx itself has no blocks, so it reads one only once they have been
/// [lowered](crate::tirx::passes::LOWER_BLOCKS).
pub fn print_script(module: &Module) -> Traced {
    let mut printer = Printer::default();
    RESERVED.split(' ').for_each(|word| printer.supply.reserve(word));
    for line in ["from __future__ import annotations", "", "from tvm_tirx.script import tirx as T", ""] {
        printer.line(line);
    }
    let mut sizes = Vec::new();
    for var in module.functions.iter().flat_map(|(_, function)| function.size_variables()) {
        if !sizes.contains(&var) {
            printer.declare(&var);
            sizes.push(var);
        }
    }
    if !module.is_implicit {
        printer.line("@T.ir_module");
        printer.line("class Module:");
        printer.depth += 1;
        if !module.attrs.0.is_empty() {
            let attributes = printer.attributes(&module.attrs);
            printer.line(&format!("T.module_attrs({attributes})"));
        } else if module.functions.is_empty() {
            printer.line("pass");
        }
    }
    let (names, supply) = (printer.names.clone(), printer.supply.clone());
    for (index, (name, function)) in module.functions.iter().enumerate() {
        if index > 0 {
            printer.line("");
        }
        (printer.names, printer.supply) = (names.clone(), supply.clone());
        printer.function(name, function);
    }
    printer.text
}

#[derive(Default)]
pub(super) struct Printer {
    text: Traced,
    depth: usize,
    /// The line of the source that is being printed.
    origin: Option<u32>,
    names: HashMap<Var, String>,
    supply: NameSupply,
}

/// A name that Python accepts.
pub(super) fn identifier(name: &str) -> String {
    let letters =
        name.chars().map(|letter| if letter.is_alphabetic() || letter.is_ascii_digit() { letter } else { '_' });
    let needs_start = name.chars().next().is_none_or(|first| first.is_ascii_digit());
    needs_start.then_some('v').into_iter().chain(letters).collect()
}

impl Printer {
    fn line(&mut self, text: &str) {
        self.text.push(&("    ".repeat(if text.is_empty() { 0 } else { self.depth }) + text), self.origin);
    }

    pub fn name(&mut self, var: &Var) -> String {
        self.names.entry(var.clone()).or_insert_with(|| self.supply.fresh(&identifier(var.name()))).clone()
    }

    /// Writes a line that makes a variable which no statement defines.
    pub fn declare(&mut self, var: &Var) {
        let name = self.name(var);
        self.line(&format!("{name} = T.dynamic({}, dtype=\"{}\")", quote(var.name()), var.dtype()));
    }

    fn function(&mut self, name: &str, function: &Function) {
        self.origin = function.loc.position().map(|position| position.line);
        self.line(if function.symbol().is_some() { "@T.function" } else { "@T.function(private=True)" });
        let params = list(function.params.iter().map(|param| format!("{}: {}", self.name(param), self.ty(param.ty()))));
        let result =
            if function.ret_type.is_void() { String::new() } else { format!(" -> {}", self.ty(&function.ret_type)) };
        self.line(&format!("def {}({params}){result}:", identifier(name)));
        let mut attributes = function.attrs.clone();
        if function.symbol() == Some(&identifier(name)) {
            attributes.remove(Function::SYMBOL);
        }
        if !attributes.0.is_empty() {
            let attributes = self.attributes(&attributes);
            self.line(&format!("    T.func_attr({attributes})"));
        }
        self.body(&function.body);
    }

    fn body(&mut self, body: &Stmt) {
        let origin = self.origin;
        self.depth += 1;
        if body.items().is_empty() {
            self.line("pass");
        }
        body.items().iter().for_each(|stmt| self.stmt(stmt));
        (self.depth, self.origin) = (self.depth - 1, origin);
    }

    fn compound(&mut self, header: &str, body: &Stmt) {
        self.line(&format!("{header}:"));
        self.body(body);
    }

    fn stmt(&mut self, stmt: &Stmt) {
        self.origin = stmt.loc().position().map(|position| position.line).or(self.origin);
        let line = match stmt.kind() {
            StmtKind::Seq { seq } => return seq.iter().for_each(|stmt| self.stmt(stmt)),
            StmtKind::Bind { var, value } if matches!(var.ty(), Type::Tensor(_)) && value.as_var().is_none() => {
                format!("{} = {}", self.name(var), self.expr(value))
            }
            StmtKind::Bind { var, value } => {
                format!("{}: T.let[{}] = {}", self.name(var), self.ty(var.ty()), self.expr(value))
            }
            StmtKind::Evaluate { value } if matches!(value.kind(), ExprKind::Call { .. }) => self.expr(value),
            StmtKind::Evaluate { value } => format!("T.evaluate({})", self.expr(value)),
            StmtKind::Store { dest, indices, value } => {
                format!("{} = {}", self.access(dest, indices), self.expr(value))
            }
            StmtKind::Break {} => "break".into(),
            StmtKind::Continue {} => "continue".into(),
            StmtKind::Return { value } => format!("return {}", self.expr(value)),
            StmtKind::Assert { condition, error_kind, message_parts } => {
                format!("assert {}, ({}, [{}])", self.expr(condition), self.expr(error_kind), self.exprs(message_parts))
            }
            StmtKind::If { condition, then_case, else_case } => {
                let condition = self.expr(condition);
                self.compound(&format!("if {condition}"), then_case);
                return else_case.iter().for_each(|body| self.compound("else", body));
            }
            StmtKind::While { condition, body } => {
                let condition = self.expr(condition);
                return self.compound(&format!("while {condition}"), body);
            }
            StmtKind::For { var, begin, end, step, kind, body, annotations } => {
                let range = self.range([begin, end, step], *kind, annotations);
                let name = self.name(var);
                return self.compound(&format!("for {name} in {range}"), body);
            }
            StmtKind::Region { op, attrs, args, body_params, body, .. } => {
                let attributes = (!attrs.0.is_empty()).then(|| format!("attrs={}", self.attributes(attrs)));
                let (op, args) = (self.expr(op), list(args.iter().map(|arg| self.expr(arg)).chain(attributes)));
                let names = list(body_params.iter().map(|var| self.name(var)));
                return self.compound(
                    &format!("with {op}({args}){}{names}", if names.is_empty() { "" } else { " as " }),
                    body,
                );
            }
            StmtKind::Block { .. } => return self.block(stmt),
        };
        self.line(&line);
    }

    fn range(&mut self, [begin, end, step]: [&Expr; 3], kind: ForKind, annotations: &Attributes) -> String {
        let is_plain = kind == ForKind::Serial && annotations.0.is_empty();
        let function =
            if is_plain { "range" } else { ["T.serial", "T.parallel", "T.vectorized", "T.unroll"][kind as usize] };
        let has_step = step.as_int() != Some(1);
        let parts = [
            (has_step || begin.as_int() != Some(0) || begin.dtype() != Dtype::INT32).then(|| self.expr(begin)),
            Some(self.expr(end)),
            has_step.then(|| format!("{}{}", if is_plain { "" } else { "step=" }, self.expr(step))),
            (!annotations.0.is_empty()).then(|| format!("annotations={}", self.attributes(annotations))),
        ];
        format!("{function}({})", list(parts.into_iter().flatten()))
    }

    fn block(&mut self, block: &Stmt) {
        let StmtKind::Block { name_hint, axes, predicate, reads, writes, annotations, views, init, body } =
            block.kind()
        else {
            return;
        };
        self.line(&format!("with T.sblock({}):", quote(name_hint)));
        let mut header = Vec::new();
        for axis in axes {
            let kind = match axis.kind {
                AxisKind::Spatial => "spatial",
                AxisKind::Reduce => "reduce",
                AxisKind::Ordered => "scan",
            };
            let (begin, extent) = (self.expr(&axis.dom.begin), self.expr(&axis.dom.extent));
            let domain =
                if axis.dom.begin.as_int() == Some(0) { extent } else { format!("({begin}, {begin} + {extent})") };
            header.push(format!("{} = T.axis.{kind}({domain}, {})", self.name(&axis.var), self.expr(&axis.binding)));
        }
        for (function, arguments) in [("where", predicate.as_slice()), ("reads", reads), ("writes", writes)] {
            header.extend((!arguments.is_empty()).then(|| format!("T.{function}({})", self.exprs(arguments))));
        }
        header.extend((!annotations.0.is_empty()).then(|| format!("T.sblock_attr({})", self.attributes(annotations))));
        self.depth += 1;
        header.iter().for_each(|line| self.line(line));
        views.iter().for_each(|view| self.stmt(view));
        init.iter().for_each(|init| self.compound("with T.init()", init));
        self.depth -= 1;
        self.body(body);
    }

    pub fn attributes(&mut self, attributes: &Attributes) -> String {
        format!(
            "{{{}}}",
            list(attributes.0.iter().map(|(name, value)| format!("{}: {}", quote(name), self.attribute(value))))
        )
    }

    pub fn attribute(&mut self, value: &Any) -> String {
        match value {
            Any::Text(text) | Any::Named(_, text) => quote(text),
            Any::Dtype(dtype) => format!("\"{dtype}\""),
            Any::Float(value) if !value.is_finite() => format!("float(\"{value}\")"),
            Any::Array(items) => format!("[{}]", list(items.iter().map(|item| self.attribute(item)))),
            Any::Map(entries) => format!(
                "{{{}}}",
                list(entries.iter().map(|(key, value)| format!("{}: {}", self.attribute(key), self.attribute(value))))
            ),
            Any::Expr(expr) if let Some(value) = expr.as_int().filter(|_| expr.dtype() == Dtype::INT32) => {
                format!("T.int32({value})")
            }
            Any::Expr(expr) => self.expr(expr),
            _ if let Ok(target) = Target::restore(value) => format!("T.target({})", self.attributes(&target.config())),
            _ => super::listing::summary(value),
        }
    }
}
