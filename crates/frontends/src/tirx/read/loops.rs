//! `for` and `with`, and the functions that give them their ranges and regions.

use ruff_python_ast as ast;
use ruff_text_size::Ranged;
use terrace_ir::{Result, counted};

use super::objects::{Frame, Loop, Object, expr};
use super::{Arguments, Body, Reader, Value, is_constexpr};
use crate::python::Text;
use crate::tirx::operators::{self, Operator, Typing};
use crate::tirx::prim;
use crate::tirx::tree::{Any, Attributes, Dtype, Expr, ForKind, Loc, Stmt, StmtKind, Var};
use crate::{MAX_DEPTH, bail};

/// The frame that a function of the vocabulary gives, if it is one of those.
pub(super) fn frame(name: &str, arguments: &mut Arguments) -> Result<Option<Frame>> {
    let kind = match name {
        "range" | "serial" => ForKind::Serial,
        "parallel" | "thread_binding" => ForKind::Parallel,
        "vectorized" => ForKind::Vectorized,
        "unroll" => ForKind::Unrolled,
        "grid" => {
            let dtype = arguments.keyword("dtype")?;
            let loops = arguments.rest::<Vec<Expr>>()?.into_iter().map(|extent| grid_loop(extent, dtype));
            return Ok(Some(Frame::Loops(loops.collect::<Result<_>>()?)));
        }
        "block" | "sblock" => {
            arguments.ignore(&["no_realize"]);
            return Ok(Some(Frame::Block(arguments.optional::<Text>("name")?.unwrap_or_default().text)));
        }
        "init" => return Ok(Some(Frame::Init)),
        _ => return Ok(None),
    };
    let mut thread = arguments.keyword::<Text>("thread")?;
    if let Some(Value::Text(_)) = arguments.positional.back() {
        thread = arguments.positional.pop_back().map(|name| name.to()).transpose()?;
    }
    if thread.is_some() != (name == "thread_binding") {
        bail!("`T.thread_binding`, and no other loop, names a thread, as in `thread=\"threadIdx.x\"`");
    }
    let (begin, end) = match (arguments.required("start")?, arguments.optional("stop")?) {
        (end, None) => (prim::index(0), end),
        (begin, Some(end)) => (begin, end),
    };
    let step = arguments.optional("step")?.unwrap_or(prim::index(1));
    let mut annotations: Attributes = arguments.keyword("annotations")?.unwrap_or_default();
    match arguments.keyword("unroll")? {
        Some(Any::Bool(false)) => annotations.set("tirx.disable_unroll", Any::Bool(true)),
        Some(factor) => annotations.set("tirx.pragma_unroll", factor),
        None => {}
    }
    let bounds = in_one_type([begin, end, step], arguments.keyword("dtype")?)?;
    Ok(Some(Frame::Loops(vec![Loop { bounds, kind, annotations, thread: thread.map(|name| name.text) }])))
}

/// An extent, or a beginning and an extent.
fn grid_loop(range: Vec<Expr>, dtype: Option<Dtype>) -> Result<Loop> {
    let [begin, end] = match &range[..] {
        [extent] => [prim::index(0), extent.clone()],
        [begin, extent] => [begin.clone(), prim::add(begin.clone(), extent.clone())?],
        _ => bail!("each argument of `T.grid` is an extent, or a beginning and an extent"),
    };
    Ok(Loop {
        bounds: in_one_type([begin, end, prim::index(1)], dtype)?,
        kind: ForKind::Serial,
        annotations: Attributes::default(),
        thread: None,
    })
}

fn in_one_type(bounds: [Expr; 3], dtype: Option<Dtype>) -> Result<[Expr; 3]> {
    if let Some(other) = bounds.iter().find(|bound| !bound.dtype().is_integer()) {
        bail!("a loop counts in integers, not in {}", other.ty());
    }
    if bounds[2].as_int().is_some_and(|step| step <= 0) {
        bail!("a loop counts upwards, so its step must be positive");
    }
    let dtype = dtype.unwrap_or(bounds.iter().map(Expr::dtype).fold(Dtype::INT32, prim::promoted));
    let [begin, end, step] = bounds.map(|bound| prim::cast(bound, dtype));
    Ok([begin?, end?, step?])
}

impl<'a, 'r> Reader<'a, 'r> {
    /// A call of an operator that takes a body.
    pub(super) fn region(&mut self, op: &'static Operator, arguments: &mut Arguments<'a, 'r>) -> Result<Frame> {
        let (mut args, attrs) = (arguments.rest::<Expr>()?, arguments.keyword("attrs")?.unwrap_or_default());
        let index = args.first().and_then(Expr::as_var).filter(|_| op.name == operators::LAUNCH_THREAD.name);
        if let Some(index) = &index {
            // After `LowerOpaqueBlock`, TVM's printer may lose the name of a block's axis.
            args[0] = prim::string(self.unfinished()?.threads.get(index).map_or("blockIdx", |thread| thread));
        }
        op.check_count(args.len()).map(|()| Frame::Region { op, args, attrs, index })
    }

    pub(super) fn for_loop(&mut self, repeat: &'a ast::StmtFor) -> Result {
        let callee = repeat.iter.as_call_expr().and_then(|call| call.func.as_name_expr());
        self.unfinished()?.is_in_loop_header =
            callee.is_some_and(|name| name.id == "range") || is_constexpr(&repeat.iter);
        let range = self.evaluate(&repeat.iter);
        self.unfinished()?.is_in_loop_header = false;
        let loops = match range? {
            Value::Object(Object::Frame(Frame::Loops(loops))) => loops,
            other => {
                return other.unexpected(
                    "`range`, `T.serial`, `T.parallel`, `T.vectorized`, `T.unroll`, `T.thread_binding` or `T.grid`",
                );
            }
        };
        let targets = repeat.target.as_tuple_expr().map_or(std::slice::from_ref(&*repeat.target), |tuple| &tuple.elts);
        let is_starred = targets.len() == 1 && loops.len() > 1;
        if targets.len() != loops.len() && !is_starred || !targets.iter().all(ast::Expr::is_name_expr) {
            bail!("this needs {}, one for each loop", counted(loops.len(), "name"));
        }
        let named = targets.iter().cycle().zip(&loops);
        let vars: Vec<_> = named
            .map(|(target, own)| Var::new(self.script.text(target), own.bounds[0].dtype()).at(self.loc(target)))
            .collect();
        for (var, Loop { bounds: [begin, end, _], .. }) in vars.iter().zip(&loops) {
            self.unfinished()?.ranges.insert(var.clone(), [begin.clone(), prim::sub(end.clone(), begin.clone())?]);
        }
        let body = self.nested(|this| {
            vars.iter().for_each(|var| this.define(var.name(), expr(var.expr())));
            if is_starred {
                this.define(vars[0].name(), Value::tuple(vars.iter().map(|var| expr(var.expr())))?);
            }
            this.run_through(&repeat.body)
        })?;
        let wrapped = self.wrap(Frame::Loops(loops), vars, body, self.loc(repeat))?;
        self.body()?.statements.push(wrapped);
        Ok(())
    }

    pub(super) fn with(&mut self, items: &'a [ast::WithItem], body: &'a [ast::Stmt]) -> Result {
        let Some((item, others)) = items.split_first() else { return self.run_through(body) };
        let inside = |this: &mut Self| this.within(item, |this| this.with(others, body));
        let name = item.optional_vars.as_deref().map_or("", |target| self.script.text(target));
        let stmt = match self.evaluate(&item.context_expr)? {
            Value::Object(Object::Frame(Frame::Block(name))) => self.block(name, self.loc(item), inside)?,
            Value::Object(Object::Frame(Frame::Init)) => {
                return self.nested(inside).and_then(|init| self.set_init(init));
            }
            // Before TVM 0.27, a binding or an allocation could have a body.
            Value::Object(Object::Expr(value)) if !name.is_empty() => {
                let nameless = value.as_var().filter(|var| var.name().is_empty());
                let value = nameless.map_or(Ok(value), |var| self.christen(&var, name).map(|var| var.expr()))?;
                self.nested(|this| {
                    this.define(name, expr(value));
                    inside(this)
                })?
            }
            Value::Object(Object::Frame(frame)) => self.nested(|this| {
                this.open(frame, name, item).map(|index| this.define(name, index))?;
                inside(this)
            })?,
            other => return other.unexpected("a region, such as `T.sblock(…)` or `T.launch_thread(…)`"),
        };
        self.body()?.statements.push(stmt);
        Ok(())
    }

    /// Begins a region that lasts for the rest of the body, and gives its parameter.
    pub(super) fn open(&mut self, frame: Frame, name: &str, node: impl Ranged) -> Result<Value<'a, 'r>> {
        let vars = match &frame {
            Frame::Plain => return Ok(Value::None),
            Frame::Region { index: Some(index), .. } => vec![index.clone()],
            Frame::Region { op, args, .. } if matches!(op.typing, Typing::Region(1)) => {
                vec![Var::new(name, args[1].dtype()).at(self.loc(&node))]
            }
            Frame::Region { .. } => Vec::new(),
            _ => bail!("this needs a `for` or a `with`"),
        };
        let index = vars.first().map_or(Value::None, |var| expr(var.expr()));
        let frame = Some((frame, vars, self.loc(node)));
        let bodies = &mut self.unfinished()?.bodies;
        bodies.push(Body { frame, ..Body::default() });
        if bodies.len() > MAX_DEPTH { Err(crate::too_deep()) } else { Ok(index) }
    }

    /// The statement that a frame makes of a body.
    pub(super) fn wrap(&self, frame: Frame, vars: Vec<Var>, body: Stmt, loc: Loc) -> Result<Stmt> {
        let region = |op: &'static Operator, args, attrs, body_params, body| {
            let body = Stmt::sequence([body])?;
            Stmt::new(
                StmtKind::Region { op: op.expr(), attrs, args, body_params, body, result_vars: Vec::new() },
                loc.clone(),
            )
        };
        match frame {
            Frame::Region { op, args, attrs, .. } => region(op, args, attrs, vars, body),
            Frame::Loops(loops) => loops.into_iter().zip(vars).try_rfold(body, |body, (own, var)| {
                let Loop { bounds: [begin, end, step], kind, annotations, thread } = own;
                match thread {
                    Some(_) if begin.as_int() != Some(0) || step.as_int() != Some(1) => {
                        bail!("threads are counted from 0, in steps of 1")
                    }
                    // TIRx takes no annotations on a launch.
                    Some(thread) => {
                        let args = vec![prim::string(&thread), end];
                        region(&operators::LAUNCH_THREAD, args, Attributes::default(), vec![var], body)
                    }
                    None => Stmt::new(
                        StmtKind::For { var, begin, end, step, kind, body: Stmt::sequence([body])?, annotations },
                        loc.clone(),
                    ),
                }
            }),
            _ => Ok(body),
        }
    }
}
