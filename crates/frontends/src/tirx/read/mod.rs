//! Reads a script in any of three syntaxes: TIRx's own, that of TVM 0.27, and the older one that tutorials show.
//! One vocabulary serves all three. They differ in what an assignment means, which [`Syntax`] says.

mod blocks;
mod definitions;
mod expressions;
mod functions;
mod intrinsics;
mod loops;
mod methods;
mod objects;
mod statements;
mod subscripts;
mod tensors;

use std::rc::Rc;

use ruff_python_ast as ast;
use ruff_text_size::{Ranged, TextRange};
use terrace_ir::parse::Source;
use terrace_ir::{Diagnostic, Error, HashMap, HashSet, Position, Result};

use self::objects::Object;
use super::Registry;
use super::tree::{Attributes, Dtype, Expr, Loc, Module, Stmt, StmtKind, Type, Var};
use crate::python::{self, Evaluator, Library, Operator, Script};

type Reader<'a, 'r> = Evaluator<'a, Tirx<'r>>;
type Value<'a, 'r> = python::Value<'a, Tirx<'r>>;
type Arguments<'a, 'r> = python::Arguments<'a, Tirx<'r>>;

/// What TVM's printer leaves as comments.
const IMPORTS: [(&str, &str); 5] = [
    ("T", "tvm.script.tirx"),
    ("I", "tvm.script.ir"),
    ("R", "tvm.script.relax"),
    ("tvm", "tvm"),
    ("TypeVar", "typing.TypeVar"),
];

/// The module that a script defines last, and remarks on what was left aside.
pub fn read_script(source: Source, operators: &Registry) -> Result<(Module, Vec<Error>)> {
    let script = Script::parse(source)?;
    let is_tutorial = source.text.lines().any(is_older);
    let library = Tirx {
        operators,
        file: source.name.into(),
        is_tutorial,
        module: None,
        function: None,
        callers: Vec::new(),
        signature: None,
    };
    let mut reader = Evaluator::new(&script, library, &IMPORTS);
    reader.run(script.body())?;
    let module = reader.library.module.ok_or_else(|| {
        let start = Position { file: source.name.into(), line: source.first_line, column: 1 };
        Diagnostic::error("this script defines no function with `@T.function` or `@T.prim_func`").at(Some(start))
    })?;
    Ok((module, reader.remarks))
}

/// Whether a line shows that a script is from before TVM 0.27. A comment counts, since that is how imports are printed.
fn is_older(line: &str) -> bool {
    let words: Vec<_> = line.split_whitespace().collect();
    words.windows(2).any(|pair| pair == ["import", "tir"]) || line.contains("T.block(") || line.contains("T.Buffer[")
}

/// Whether a condition or a range is marked as Python's own.
fn is_constexpr(expr: &ast::Expr) -> bool {
    expr.as_call_expr()
        .and_then(|call| call.func.as_attribute_expr())
        .is_some_and(|callee| &*callee.attr == "constexpr")
}

/// What `x = e` and `x: T.int32 = e` mean.
#[derive(Clone, Copy, PartialEq)]
enum Syntax {
    /// The first binds a name for good, and the second makes a variable.
    Tirx,
    /// Both make a variable.
    Tvm,
    /// Both bind a name for good.
    Tutorial,
}

struct Tirx<'r> {
    operators: &'r Registry,
    file: Rc<str>,
    is_tutorial: bool,
    module: Option<Module>,
    function: Option<Unfinished>,
    /// The calls of the inline functions that are being expanded.
    callers: Vec<Loc>,
    /// While a signature is read, the sizes that it has named without defining them.
    signature: Option<HashMap<Rc<str>, Var>>,
}

/// The function that is being read.
struct Unfinished {
    syntax: Syntax,
    params: Vec<Var>,
    result: Type,
    attrs: Attributes,
    /// The statements so far of each body that is open.
    bodies: Vec<Body>,
    /// The thread that each variable from `T.env_thread` is the index of.
    threads: HashMap<Var, Rc<str>>,
    /// The beginning and the extent of each loop, for the axes that are bound to it.
    ranges: HashMap<Var, [Expr; 2]>,
    /// The sizes that are declared, and that neither a parameter nor a matched region has given a value yet.
    open_sizes: HashSet<Var>,
    /// Whether `range` makes a loop, and not a list.
    is_in_loop_header: bool,
    /// The function and the identities that the latest `T.attr` has given for a reduction across threads.
    reducer: Option<Vec<Expr>>,
}

#[derive(Default)]
struct Body {
    statements: Vec<Stmt>,
    /// What wraps the statements when the body ends, if it began in the middle of another.
    frame: Option<(objects::Frame, Vec<Var>, Loc)>,
    block: Option<blocks::Header>,
}

impl<'r> Library for Tirx<'r> {
    type Object = Object;

    fn undefined(reader: &mut Evaluator<Self>, name: &str) -> Option<Object> {
        let sizes = reader.library.signature.as_mut()?;
        Some(Object::Expr(sizes.entry(name.into()).or_insert_with(|| Var::new(name, Dtype::INT32)).expr()))
    }

    fn overrides(reader: &Evaluator<Self>, builtin: &str) -> bool {
        builtin == "range" && reader.library.function.as_ref().is_some_and(|function| function.is_in_loop_header)
    }

    fn parts(object: &Object, _: usize) -> Option<Vec<Object>> {
        objects::parts(object)
    }

    fn describe(object: &Object) -> &'static str {
        object.describe()
    }

    fn constant(path: &str) -> Option<Object> {
        objects::constant(member(path)?)
    }

    fn call<'a>(
        reader: &mut Reader<'a, 'r>,
        callee: &Value<'a, 'r>,
        arguments: &mut Arguments<'a, 'r>,
    ) -> Result<Value<'a, 'r>> {
        reader.call_library(callee, arguments)
    }

    fn attribute<'a>(object: &Object, name: &str) -> Result<Option<Value<'a, 'r>>> {
        objects::attribute(object, name)
    }

    fn subscript<'a>(reader: &mut Reader<'a, 'r>, value: &Value<'a, 'r>, key: Value<'a, 'r>) -> Result<Value<'a, 'r>> {
        reader.index(value, &key).map(Value::Object)
    }

    fn operate<'a>(operator: Operator, operands: &[Value<'a, 'r>]) -> Result<Value<'a, 'r>> {
        objects::operate(operator, operands).map(Value::Object)
    }

    fn evaluated(reader: &Evaluator<Self>, object: &Object, range: TextRange) -> Result {
        if let Object::Expr(expr) = object {
            expr.clone().at(reader.loc(range));
        }
        Ok(())
    }

    fn statement<'a>(reader: &mut Reader<'a, 'r>, statement: &'a ast::Stmt) -> Result<bool> {
        if reader.library.function.is_some() {
            reader.statement_of_function(statement)
        } else {
            reader.definition(statement)
        }
    }
}

/// The name within TVM's script vocabulary that a dotted path has, whichever of its modules that goes through.
fn member(path: &str) -> Option<&str> {
    let inner = path.strip_prefix("tvm_tirx.").or(path.strip_prefix("tvm."))?;
    let modules = ["script.tirx.", "script.tir.", "script.s_tir.", "script.ir.", "script.", "tirx.", "tir.", "ir."];
    modules.iter().find_map(|module| inner.strip_prefix(module))
}

impl Reader<'_, '_> {
    fn loc(&self, node: impl Ranged) -> Loc {
        let own =
            Loc::source(self.library.file.clone(), self.script.place(node.start()), self.script.place(node.end()));
        self.library.callers.last().map_or(own.clone(), |caller| Loc::CallSite(Rc::new([own, caller.clone()])))
    }

    fn unfinished(&mut self) -> Result<&mut Unfinished> {
        self.library
            .function
            .as_mut()
            .ok_or_else(|| Diagnostic::error("this only has a meaning inside a function's body"))
    }

    fn body(&mut self) -> Result<&mut Body> {
        self.unfinished()?.bodies.last_mut().ok_or_else(|| Diagnostic::error("this has no meaning in a signature"))
    }

    fn emit(&mut self, kind: StmtKind, node: impl Ranged) -> Result {
        let stmt = Stmt::new(kind, self.loc(node))?;
        self.body()?.statements.push(stmt);
        Ok(())
    }

    /// A new variable for a value.
    fn bind(&mut self, name: &str, value: Expr, node: impl Ranged) -> Result<Var> {
        let var = Var::new(name, value.ty().clone()).at(self.loc(&node));
        self.emit(StmtKind::Bind { var: var.clone(), value }, node).map(|()| var)
    }
}
